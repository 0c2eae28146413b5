"""Groups the paths of a site, so that visits to different products share a page."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.read.options import Learned, Options
from dask_seqclust.sessions.read.pages import masking
from dask_seqclust.sessions.read.pages.patterns import pattern_names
from dask_seqclust.sessions.read.pages.urls import HOST_FIRST

MANY_CHILDREN = 20
# Pages that a few long visits alone went through are journeys, not a catalogue.
_FEWEST_SESSIONS = 5
_DEEPEST_LEVEL = 16
_STAND_INS = [":id", "*", ":email", ":token", "", "#", "#!"]
_PARENT, _SEGMENT = pl.col("parent"), pl.col("segment")


def visits(sessions: Sessions) -> pl.DataFrame:
    """For each page, `sole`: the one session that has it, or -1 if there are several."""
    distinct = sessions.distinct
    owners = np.repeat(np.arange(len(distinct), dtype=np.int32), distinct.lengths)
    owner = np.zeros(len(sessions.pages), np.int32)
    owner[distinct.codes] = owners
    shared = sessions.weights[owner] > 1
    shared[distinct.codes[owner[distinct.codes] != owners]] = True
    return pl.DataFrame({"sole": np.where(shared, -1, owner)})


def are_paths(pages: Sequence[str], learned: Learned) -> pl.Series:
    names = pl.Series(pages, dtype=pl.String)
    on_site = names.str.extract("^([^/]+)/").is_in(learned.sites or []).fill_null(False)
    return names.str.contains(f"^/|^#!?/|^https?://|{HOST_FIRST}") | on_site


def group_pages(
    pages: Sequence[str], options: Options, learned: Learned, seen: pl.DataFrame | None = None
) -> tuple[list[str], Learned]:
    """The grouped and masked name of each page. Given `visits`, the groups are learned first."""
    frame = pl.DataFrame({"page": pl.Series(pages, dtype=pl.String)}).with_row_index("row")
    frame = frame.with_columns(sole=pl.lit(-1) if seen is None else seen["sole"])
    paths = frame.filter(are_paths(pages, learned))
    paths = paths.with_columns(name=pattern_names(paths["page"], options.patterns))
    levels = _segments(paths.filter(pl.col("name").is_null()), options)
    if options.group == "none":
        learned, seen = replace(learned, id_parents=[], rare_parents={}), None
    ids, rare = set(learned.id_parents or []), dict(learned.rare_parents)
    done = [paths.drop_nulls("name").select("row", "name")]
    so_far = levels[0].select("row", parent=_SEGMENT) if levels else None
    for level in levels[1:]:
        assert so_far is not None
        level = level.join(so_far, on="row")
        if seen is not None:
            ids |= _id_parents(level)
        level = level.with_columns(
            segment=pl.when(pl.col("is_id") & _PARENT.is_in(ids))
            .then(pl.lit(":id"))
            .otherwise("masked")
        )
        if seen is not None:
            rare |= _rare_parents(level)
        staying = [f"{parent}/{child}" for parent, children in rare.items() for child in children]
        path = pl.format("{}/{}", _PARENT, _SEGMENT)
        starred = _PARENT.is_in(list(rare)) & _can_be_rare() & ~path.is_in(staying)
        so_far = level.select(
            "row", "last", parent=pl.when(starred).then(_PARENT + "/*").otherwise(path)
        )
        done.append(so_far.filter("last").select("row", name=_PARENT))
        so_far = so_far.drop("last")
    named = frame.join(pl.concat(done), on="row", how="left", maintain_order="left")
    learned = replace(learned, id_parents=sorted(ids), rare_parents=dict(sorted(rare.items())))
    return named["name"].fill_null(named["page"]).to_list(), learned


def groups_in(pages: Sequence[str], learned: Learned) -> Learned:
    """The groups that show in the names of pages which were grouped before."""
    paths = pl.Series(pages, dtype=pl.String).filter(are_paths(pages, learned))
    children: dict[str, set[str]] = {}
    for path in paths if paths.str.contains(r"/(:id|\*)(/|$)").any() else []:
        segments = path.split("/")[: _DEEPEST_LEVEL + 1]
        for at in range(1, len(segments)):
            children.setdefault("/".join(segments[:at]), set()).add(segments[at])
    return replace(
        learned,
        id_parents=sorted(parent for parent, names in children.items() if ":id" in names),
        rare_parents={
            parent: sorted(names - {*_STAND_INS})
            for parent, names in sorted(children.items())
            if "*" in names
        },
    )


def _segments(paths: pl.DataFrame, options: Options) -> list[pl.DataFrame]:
    """A frame for each level of the paths, from the site down."""
    segments = pl.col("page").str.replace("^(https?:)//", "${1}\0\0").str.split("/")
    if options.depth:
        # The "#" of a route in the fragment is no level.
        hashed = pl.col("page").str.contains("/#!?/").cast(pl.Int64)
        segments = segments.list.head(options.depth + 1 + hashed)
    level = pl.int_ranges(_SEGMENT.list.len())
    rows = (
        paths.with_columns(segment=segments).with_columns(level=level).explode("segment", "level")
    )
    rows = rows.with_columns(_SEGMENT.str.replace("\0\0", "//", literal=True))
    masked = _SEGMENT if options.keep_tokens else masking.masked(_SEGMENT, pl.col("page"))
    suspect = _SEGMENT.str.contains("^.{12}|@|%40")  # masking is costly, and most are short
    rows = pl.concat(
        [
            rows.filter(suspect).with_columns(masked=masked),
            rows.filter(~suspect).with_columns(masked=_SEGMENT),
        ]
    ).sort("row", "level")
    if rows["level"].gt(_DEEPEST_LEVEL).any():  # what lies deeper counts as one segment
        rows = rows.group_by(
            "row", pl.col("level").clip(0, _DEEPEST_LEVEL), maintain_order=True
        ).agg(pl.col("sole").first(), pl.col("segment", "masked").str.join("/"))
    rows = rows.select(
        "row", "level", "sole", "segment", "masked",
        is_id=masking.is_id(_SEGMENT), last=pl.col("row").is_last_distinct(),
    )  # fmt: skip
    return rows.sort("level").partition_by("level")


def _can_be_rare() -> pl.Expr:
    """A routed page is one of a site's few screens, however seldom it is seen."""
    return ~_SEGMENT.is_in(_STAND_INS) & ~_SEGMENT.str.contains("?", literal=True)


def _id_parents(level: pl.DataFrame) -> set[str]:
    counts = level.filter("is_id").group_by("parent").agg(children=_SEGMENT.n_unique())
    return set(counts.filter(pl.col("children") >= MANY_CHILDREN)["parent"])


def _rare_parents(level: pl.DataFrame) -> dict[str, list[str]]:
    sole, rare = pl.col("sole"), pl.col("rare")
    children = (
        level.filter(_can_be_rare())
        .group_by("parent", "segment")
        .agg(sole.min(), rare=(sole.min() == sole.max()) & (sole.min() >= 0))
    )
    parents = (
        children.filter(rare)
        .group_by("parent")
        .agg(children=pl.len(), sessions=sole.n_unique())
        .filter(pl.col("children") >= MANY_CHILDREN, pl.col("sessions") >= _FEWEST_SESSIONS)
    )
    staying = children.join(parents, on="parent", how="semi").group_by("parent")
    return dict(staying.agg(_SEGMENT.filter(~rare).sort()).rows())
