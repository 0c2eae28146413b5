"""What a run learned, as `model.json` keeps it. Predicting needs no more, and no kernel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from dask_seqclust.errors import InputError
from dask_seqclust.files.output import output_file
from dask_seqclust.files.sources import find_sources
from dask_seqclust.sessions.model.format import ModelFile, StoredCluster, dump_model, parse_model
from dask_seqclust.sessions.model.prediction import NextPage, NextPages
from dask_seqclust.sessions.read.pages.naming import page_names
from dask_seqclust.sessions.wording import html_table, path_text

_PLAIN_FIELDS = ("tie_order", "outliers", "loss", "search", "measure", "keep_single_page", "rules")


@dataclass(frozen=True, eq=False, repr=False)
class StoredModel:
    """The clusters of one run. It holds pages and counts, and nothing about any visitor.

    Attributes
    ----------
    names, medoids, sizes
        For each cluster: its name, its most central session, and how many sessions it had.
    tie_order
        Cluster ids. A session equally near several medoids joins the first of them here.
    measure
        The measure of distance, as the fields of a `Measure`.
    rules
        How the input was read and its pages grouped. Pass them to `read_sessions` as `rules=`.
    """

    names: tuple[str, ...]
    medoids: tuple[tuple[str, ...], ...]
    sizes: tuple[int, ...]
    outliers: int
    loss: float
    search: str
    tie_order: tuple[int, ...]
    measure: Mapping[str, Any]
    keep_single_page: bool
    rules: Mapping[str, Any]
    next_pages: NextPages

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read `model.json`, given its path, its URL or its folder."""
        source = find_sources(Path(path) / "model.json" if Path(path).is_dir() else path)[0]
        stored = source.read()
        try:
            file = parse_model(stored)
            return cls(
                names=tuple(cluster.name for cluster in file.clusters),
                medoids=tuple(cluster.medoid for cluster in file.clusters),
                sizes=tuple(cluster.size for cluster in file.clusters),
                next_pages=NextPages.from_json(file.next_pages),
                **{name: getattr(file, name) for name in _PLAIN_FIELDS},
            )
        except InputError as error:
            raise InputError(f"{source.name}: {error.for_command}") from None

    def save(self, path: str | Path) -> None:
        ids = range(len(self.names))
        file = ModelFile(
            clusters=list(map(StoredCluster, ids, self.names, self.sizes, self.medoids)),
            next_pages=self.next_pages.to_json(),
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
        )
        with output_file(path) as staged:
            staged.write_text(dump_model(file), encoding="utf-8")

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
        return page_names(names, self.rules)

    @property
    def compared(self) -> int:
        """How many sessions were clustered or left as outliers."""
        return sum(self.sizes) + self.outliers

    def __repr__(self) -> str:
        return f"<{len(self.names)} clusters of {self.compared:,} sessions, {self.measure['name']}>"

    def _repr_html_(self) -> str:
        rows = (
            (at, self.names[at], f"{self.sizes[at]:,}", path_text(medoid, 12))
            for at, medoid in enumerate(self.medoids)
        )
        return html_table(repr(self)[1:-1], ("cluster", "name", "sessions", "medoid"), rows)
