"""`SessionModel`: what a run learned, to keep as `model.json` and use on new sessions."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dask_seqclust.errors import InputError
from dask_seqclust.runtime.output import output_file
from dask_seqclust.runtime.sources import find_sources
from dask_seqclust.sessions.collection import SessionsLike
from dask_seqclust.sessions.model_format import FORMAT, VERSION, check_document, dump_document
from dask_seqclust.sessions.prediction import NextPage, NextPages
from dask_seqclust.sessions.read import page_names
from dask_seqclust.sessions.wording import html_table, path_text

if TYPE_CHECKING:
    from dask_seqclust.sessions.prototypes import Prototypes
    from dask_seqclust.sessions.results import SessionClusters


@dataclass(frozen=True, eq=False, repr=False)
class SessionModel:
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
    def load(cls, path: str | Path) -> "SessionModel":
        """Read `model.json`, given its path, its URL or its folder."""
        file = find_sources(Path(path) / "model.json" if Path(path).is_dir() else path)[0]
        stored = file.read()
        try:
            document = check_document(json.loads(stored))
            clusters = sorted(document["clusters"], key=lambda cluster: cluster["id"])
            return cls(
                names=tuple(cluster["name"] for cluster in clusters),
                medoids=tuple(tuple(cluster["medoid"]) for cluster in clusters),
                sizes=tuple(cluster["size"] for cluster in clusters),
                tie_order=tuple(document["tie_order"]),
                next_pages=NextPages.from_json(document["next_pages"]),
                **{name: document[name] for name in _PLAIN_FIELDS},
            )
        except UnicodeDecodeError:
            problem = "not UTF-8 text; give the model.json, saved as UTF-8"
        except json.JSONDecodeError as error:
            problem = (
                f"not JSON at line {error.lineno}, column {error.colno} ({error.msg}); "
                "mend it, or give the model.json that `sessions cluster` wrote"
            )
        except InputError as error:
            problem = str(error)
        raise InputError(f"{file.name}: {problem}")

    def save(self, path: str | Path) -> None:
        with output_file(path) as file:
            file.write_text(dump_document(self._document()), encoding="utf-8")

    def assign(
        self, sessions: SessionsLike, *, goal: str | None = None, by: str | Sequence[str] = ()
    ) -> "SessionClusters":
        """Give each session its nearest cluster, or -1. The options are `cluster_sessions`'s."""
        from dask_seqclust.sessions.job import assign_sessions

        return assign_sessions(self, sessions, goal, by)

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

    @cached_property
    def prototypes(self) -> "Prototypes":
        # Predicting does without the kernels, which are slow to import.
        from dask_seqclust.sessions.align.measures import Measure
        from dask_seqclust.sessions.prototypes import Prototypes

        return Prototypes(self.medoids, self.tie_order, Measure(**self.measure))

    @property
    def compared(self) -> int:
        """How many sessions were clustered or left as outliers."""
        return sum(self.sizes) + self.outliers

    def _document(self) -> dict[str, Any]:
        clusters = enumerate(zip(self.names, self.sizes, self.medoids, strict=True))
        return {
            "format": FORMAT,
            "version": VERSION,
            "clusters": [
                {"id": at, "name": name, "size": size, "medoid": medoid}
                for at, (name, size, medoid) in clusters
            ],
            "tie_order": self.tie_order,
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
            "next_pages": self.next_pages.to_json(),
        }

    def __repr__(self) -> str:
        return f"<{len(self.names)} clusters of {self.compared:,} sessions, {self.measure['name']}>"

    def _repr_html_(self) -> str:
        rows = (
            (at, self.names[at], f"{self.sizes[at]:,}", path_text(medoid, 12))
            for at, medoid in enumerate(self.medoids)
        )
        return html_table(repr(self)[1:-1], ("cluster", "name", "sessions", "medoid"), rows)


_PLAIN_FIELDS = ("outliers", "loss", "search", "measure", "keep_single_page", "rules")
