"""What a run learned, as `model.json` keeps it. Predicting needs no more, and no kernel."""

import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta, Struct

from dask_seqclust.errors import InputError
from dask_seqclust.files.output import output_file
from dask_seqclust.files.sources import find_sources
from dask_seqclust.sessions.compare.census import Census
from dask_seqclust.sessions.describe.rules import NameRule
from dask_seqclust.sessions.model.format import dump_model, parse_model
from dask_seqclust.sessions.model.prediction import NextPage, NextPages
from dask_seqclust.sessions.prepare.goals import Goal
from dask_seqclust.sessions.prepare.veil import Veil
from dask_seqclust.sessions.read.pages.naming import page_names
from dask_seqclust.sessions.wording import html_table, path_text

Size = Annotated[int, Meta(ge=0, lt=2**53)]


class StoredCluster(Struct, frozen=True):
    """`name_check` is that of the name as it was made, so an edited name shows."""

    id: Size
    name: Annotated[str, Meta(pattern=r"\S")]
    size: Size
    medoid: Annotated[tuple[str, ...], Meta(min_length=1)]
    name_rule: NameRule | None = None
    name_check: int | None = None


def name_check(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


class Within(Struct, frozen=True):
    """The cluster of an earlier model that this one divides."""

    cluster: Size
    model: "StoredModel"


class StoredModel(Struct, frozen=True, kw_only=True, eq=False, dict=True):
    """The clusters of one run. It holds pages and counts, and nothing about any visitor.

    Attributes
    ----------
    names, medoids, sizes
        For each cluster: its name, its most central session, and how many sessions it had.
    weighted_shares
        Where sessions had weights: each cluster's share, and last the outliers'.
    tie_order
        Cluster ids. A session equally near several medoids joins the first of them here.
    weakness
        Why the structure was weak, if it was.
    veiled, compares_veiled
        Whether addresses that only one visitor had were hidden, and also from the method.
    rules
        How the input was read and its pages grouped. Pass them to `read_sessions` as `rules=`.
    learned
        What the method needs, beside the medoids, to give a session its cluster.
    """

    clusters: Annotated[tuple[StoredCluster, ...], Meta(min_length=1)]
    method: str = "medoids"
    tie_order: tuple[int, ...]
    outliers: Size
    weighted_shares: tuple[float, ...] = ()
    loss: Annotated[float, Meta(ge=0)]
    search: str
    weakness: str | None = None
    measure: dict[str, Any]
    keep_single_page: bool
    weight_column: str | None = None
    goals: tuple[Goal, ...] = ()
    where: tuple[str, ...] = ()
    veiled: bool = False
    compares_veiled: bool = False
    rules: dict[str, Any]
    census: Census | None = None
    learned: dict[str, Any] = msgspec.field(default_factory=dict)
    steps: dict[str, Any] = msgspec.field(name="next_pages")
    within: Within | None = None

    def __post_init__(self) -> None:
        by_id = tuple(sorted(self.clusters, key=lambda cluster: cluster.id))
        msgspec.structs.force_setattr(self, "clusters", by_id)
        ids = [cluster.id for cluster in by_id]
        if not ids == sorted(self.tie_order) == list(range(len(ids))):
            raise ValueError(f"the ids and tie_order must each hold 0 to {len(ids) - 1} once")
        if len(self.weighted_shares) not in (0, len(ids) + 1):
            raise ValueError("weighted_shares must have one for each cluster, and one more")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read `model.json`, given its path, its URL or its folder."""
        source = find_sources(Path(path) / "model.json" if Path(path).is_dir() else path)[0]
        stored = source.read()
        try:
            model = parse_model(stored, cls)
            model.next_pages  # noqa: B018 - damage is to show now, under the file's name
        except InputError as error:
            raise InputError(f"{source.name}: {error.for_command}") from None
        return model

    def save(self, path: str | Path) -> None:
        with output_file(path) as staged:
            staged.write_text(self.text, encoding="utf-8")

    def renamed(self, names: dict[int, str]) -> Self:
        """The same model, with other names for the clusters of these ids."""
        clusters = (msgspec.structs.replace(c, name=names.get(c.id, c.name)) for c in self.clusters)
        return msgspec.structs.replace(self, clusters=tuple(clusters))

    def predict_next(self, pages: Sequence[str], top: int = 3) -> list[NextPage]:
        """The `top` likeliest pages after `pages`, each with its probability."""
        return self.next_pages.predict(self.page_names(pages), top)

    def page_names(self, pages: Sequence[str]) -> list[str]:
        """The pages as the model knows them, after its rules of grouping."""
        if isinstance(pages, str):
            raise InputError("a session is a list of pages, not a string; split it")
        names = list(map(str, pages))
        if all(name in self.next_pages for name in names):  # the rules would take milliseconds
            return names
        names = page_names(names, self.rules, self.pages)
        return self.veil.names(names) if self.veiled else names

    def reading_rules(self) -> dict[str, Any]:
        """The rules for new input, but for rare pages: a new error page is to keep its name."""
        rules = self.within.model.reading_rules() if self.within else self.rules
        return rules and {**rules, "rare_parents": {}}

    def conditions(self) -> tuple[str, ...]:
        return (*(self.within.model.conditions() if self.within else ()), *self.where)

    @cached_property
    def text(self) -> str:
        return dump_model(self)

    @cached_property
    def next_pages(self) -> NextPages:
        return NextPages.from_json(self.steps)

    @cached_property
    def pages(self) -> tuple[str, ...]:
        """All that the model knows."""
        counted = self.census.pages if self.census else self.next_pages.pages
        return tuple(dict.fromkeys([*counted, *(p for medoid in self.medoids for p in medoid)]))

    @cached_property
    def veil(self) -> Veil:
        return Veil.showing(self.pages)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(cluster.name for cluster in self.clusters)

    @property
    def medoids(self) -> tuple[tuple[str, ...], ...]:
        return tuple(cluster.medoid for cluster in self.clusters)

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(cluster.size for cluster in self.clusters)

    @property
    def compared(self) -> int:
        """How many sessions were clustered or left as outliers."""
        return sum(self.sizes) + self.outliers

    @cached_property
    def shares(self) -> tuple[float, ...]:
        """Each cluster's share of the compared sessions, and last the outliers'."""
        sizes, total = (*self.sizes, self.outliers), max(self.compared, 1)
        return self.weighted_shares or tuple(size / total for size in sizes)

    def __repr__(self) -> str:
        return f"<{len(self.names)} clusters of {self.compared:,} sessions, {self.method}>"

    def _repr_html_(self) -> str:
        rows = ((c.id, c.name, f"{c.size:,}", path_text(c.medoid, 12)) for c in self.clusters)
        return html_table(repr(self)[1:-1], ("cluster", "name", "sessions", "medoid"), rows)
