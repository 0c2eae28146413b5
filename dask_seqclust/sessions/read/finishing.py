"""The last steps of reading: grouped pages, the table of sessions, and the summary."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.columns import listed
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.read.batches import SessionBatch
from dask_seqclust.sessions.read.fields.origins import sources
from dask_seqclust.sessions.read.fields.periods import spelled_alike
from dask_seqclust.sessions.read.graph import Reading
from dask_seqclust.sessions.read.layout import KEPT, Layout
from dask_seqclust.sessions.read.options import Learned, Options, to_rules
from dask_seqclust.sessions.read.pages import grouping
from dask_seqclust.sessions.read.pages.naming import reasons_to_set_aside, renamed
from dask_seqclust.sessions.read.pages.spelling import readable
from dask_seqclust.sessions.read.sessionize import ONWARD

_FEWEST_SESSIONS = 8


def finish(reading: Reading, layouts: Sequence[Layout], options: Options) -> Sessions:
    batch = reading.batch
    found = batch.table
    if any("source" in layout.derived for layout in layouts):
        sites = reading.learned.sites or []
        found = found.with_columns(sources(found[KEPT + "source"], found[ONWARD], sites))
    table = _table(found, len(batch.rows), layouts, options)
    if layouts[0].states:
        batch = replace(batch, names=spelled_alike(batch.names))
    sessions = replace(batch.sessions(), facts=table, periods=_periods(batch, layouts[0]))
    sessions, learned = _grouped(sessions, layouts[0], options, reading.learned)
    assert sessions.facts is not None
    reasons = reasons_to_set_aside(sessions, options)
    account = dict(reading.account)
    summary = {
        "format": " and ".join(dict.fromkeys(layout.format for layout in layouts)),
        "files": len(layouts),
        "columns": _columns(layouts[0], account.pop("filled")),
        **account,
        **_page_summary(sessions, options, learned),
        "sessions": len(sessions),
        "set_aside": dict(sorted(reasons.drop_nulls().value_counts().rows())),
        "served": layouts[0].served,
        "unit": "sequence" if layouts[0].states else "session",
        "notes": [*dict.fromkeys(n for layout in layouts[:3] for n in layout.notes), *batch.notes],
    }
    rules = to_rules(options, learned)
    return replace(
        sessions, facts=sessions.facts.with_columns(reasons), reading=summary, rules=rules
    )


def check_sessions(sessions: Sessions, layout: Layout, given: Collection[str]) -> None:
    """A table in which no session has a second event was cut by the wrong column, or too soon."""
    lonely = _FEWEST_SESSIONS <= len(sessions) == sessions.reading["kept"]
    chosen = {*given} & {"gap", "session_column", "visitor_column"}
    if not lonely or chosen or layout.ready or layout.served:
        return
    roles, remedies = sessions.reading["columns"], []
    visitor = roles.get("visitor") or roles.get("user")
    if layout.timed and visitor:
        by_visitor = f'go by "{visitor}" with --session-column=none'
        remedies.append(by_visitor if "session" in roles else "give a longer --gap")
    if spare := [name for name in layout.fields if name not in layout.columns]:
        remedies.append(f"name one of {listed(spare)} with --session-column or --visitor-column")
    if remedies:
        raise InputError(
            f'{layout.name}: by "{roles.get("session", visitor)}", each of the {len(sessions):,} '
            f"sessions has one event; {', or '.join(remedies)}"
        )


def _columns(layout: Layout, filled: Collection[str]) -> dict[str, str]:
    """Of each role's columns, those that had a value."""
    named = {}
    for role, names in layout.roles.items():
        together = role == "step" or (layout.vendor and role in layout.vendor.joined)
        if used := [name for name in names if name in filled]:
            named[role] = (" and " if together else " or ").join(used)
    return named | ({"steps": f"{layout.steps[0]} to {layout.steps[-1]}"} if layout.steps else {})


def _periods(batch: SessionBatch, layout: Layout) -> tuple[str, ...] | None:
    """Positions that the input does not name are counted from 1."""
    unnamed = range(len(batch.periods) + 1, batch.coded.lengths.max() + 1)
    return (*batch.periods, *map(str, unnamed)) if layout.states else None


def _grouped(
    sessions: Sessions, layout: Layout, options: Options, learned: Learned
) -> tuple[Sessions, Learned]:
    names: Sequence[str] = sessions.pages
    if learned.decoded:
        names = list(map(readable, names))
    learns = learned.id_parents is None
    if layout.grouped and learns:
        names, _ = grouping.group_pages(names, replace(options, keep_tokens=True), learned)
        learned = grouping.groups_in(names, learned)
    elif grouping.are_paths(names, learned).any():
        seen = grouping.visits(sessions) if learns else None
        names, learned = grouping.group_pages(names, options, learned, seen)
    else:
        learned = replace(learned, id_parents=learned.id_parents or [])
    return renamed(sessions, names, options), learned


def _table(
    found: pl.DataFrame, count: int, layouts: Sequence[Layout], options: Options
) -> pl.DataFrame:
    known = {name: found[name] for name in found.columns if found[name].null_count() < count}
    columns = {"session": pl.int_range(count, eager=True)}
    hidden = any(layout.by_address for layout in layouts) and not options.keep_visitors
    if hidden and "who" in known:
        columns["visitor"] = _numbered(known["who"])
    elif "visitor" in known:
        columns["visitor"] = known["visitor"]
    # In a server's log, a session's id is a cookie, and as good as a password.
    if "session" in known and not (hidden and any(layout.served for layout in layouts)):
        columns["session"] = _session_ids(known["session"], columns.get("visitor"))
    if layouts[0].ready:
        columns = {name: _as_saved(column) for name, column in columns.items()}
    if "start" in known:
        columns["start"] = known["start"].cast(pl.Datetime("us", "UTC"))
    if "duration" in known:
        columns["duration"] = known["duration"]
    if "events" in known and known["events"].list.len().sum():
        columns["events"] = known["events"].fill_null([])
    kept = (name for layout in layouts for name in (*layout.kept, *layout.derived))
    return pl.DataFrame(columns | {name: found[KEPT + name] for name in kept})


def _numbered(values: pl.Series) -> pl.Series:
    """Numbers in order of first appearance. Unlike a hash, they cannot be traced back."""
    distinct = values.drop_nulls().unique(maintain_order=True)
    numbers = pl.int_range(len(distinct), eager=True)
    return values.replace_strict(distinct, numbers, default=None, return_dtype=pl.Int64)


def _session_ids(ids: pl.Series, visitors: pl.Series | None) -> pl.Series:
    """The table's own ids. One that is missing or shared is qualified, to make each distinct."""
    own, visitor = pl.col("id"), pl.col("visitor").cast(pl.String)
    frame = pl.DataFrame({"id": ids, "visitor": visitors})
    qualified = pl.concat_str(visitor, own, separator="/", ignore_nulls=True)
    frame = frame.with_columns(
        id=pl.when(own.is_null() | own.is_duplicated()).then(qualified).otherwise(own)
    )
    counted = pl.format("{}/{}", own, own.cum_count().over("id"))
    return frame.select(pl.when(own.is_duplicated()).then(counted).otherwise(own)).to_series()


def _as_saved(column: pl.Series) -> pl.Series:
    """Our own numbers become numbers again. Other ids stay text."""
    if column.dtype != pl.String or column.drop_nulls().first() != "0":
        return column
    numbers = _numbered(column)
    return numbers if numbers.cast(pl.String).equals(column) else column


def _page_summary(sessions: Sessions, options: Options, learned: Learned) -> dict[str, Any]:
    sites = learned.sites or []
    routes = (learned.routes or {}) if options.keep_query is None else {}
    groups = [f"{parent}/:id" for parent in learned.id_parents or []]
    return {
        "sites": sites if len(sites) > 1 and not options.merge_sites else [],
        "routes": [f"{path}?{name}" for path, names in routes.items() for name in names],
        "grouping": sorted(groups + [f"{parent}/*" for parent in learned.rare_parents]),
        "masked_pages": sum(":email" in page or ":token" in page for page in sessions.pages),
    }
