"""What goes into a clustering of one query's results, and what comes out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike, fspath
from typing import NamedTuple

from dask_seqclust.errors import InputError
from dask_seqclust.snippets.languages import AUTO, language_named

# By how much more alike the results of a cluster must be.
GRANULARITIES = {"coarser": 0.35, "coarse": 0.6, "normal": 1.0, "fine": 1.6, "finer": 2.4}


class Result(NamedTuple):
    """One search result, as plain text: its markup is already gone."""

    snippet: str
    title: str = ""
    url: str = ""


@dataclass(frozen=True)
class Cluster:
    """`members` are positions among the query's results."""

    label: str
    members: tuple[int, ...]
    score: float


@dataclass(frozen=True)
class Clustering:
    """Ranked clusters, and the size of the structure that the method built to find them."""

    clusters: tuple[Cluster, ...]
    nodes: int = 0
    branches: int = 0


@dataclass(frozen=True)
class Settings:
    """What a user can choose, whatever the method. `of` makes it from a caller's keywords."""

    min_size: int = 2
    language: str = AUTO
    stop_words: frozenset[str] = frozenset()
    stop_labels: frozenset[str] = frozenset()
    synonyms: Mapping[str, str] = field(default_factory=dict)
    embeddings: str | None = None
    max_clusters: int | None = None
    granularity: str = "normal"

    @classmethod
    def of(
        cls,
        min_size: int = 2,
        language: str = AUTO,
        stop_words: Iterable[str] = (),
        stop_labels: Iterable[str] = (),
        synonyms: Mapping[str, str] | None = None,
        embeddings: str | PathLike[str] | None = None,
        max_clusters: int | None = None,
        granularity: str = "normal",
    ) -> "Settings":
        if min_size < 1:
            raise InputError(f"the least cluster size is {min_size}; make it 1 or more")
        if max_clusters is not None and max_clusters < 1:
            raise InputError(f"--max-clusters is {max_clusters}; make it 1 or more")
        if granularity not in GRANULARITIES:
            raise InputError(
                f'unknown granularity "{granularity}"; choose one of {", ".join(GRANULARITIES)}'
            )
        return cls(
            min_size,
            language_named(language),
            frozenset(strings("stop_words", stop_words)),
            frozenset(strings("stop_labels", stop_labels)),
            dict(synonyms or {}),
            fspath(embeddings) if embeddings else None,
            max_clusters,
            granularity,
        )


def strings(name: str, values: Iterable[object]) -> list[str]:
    """The caller's argument `name` as a list, in which a missing value is empty."""
    if isinstance(values, str):
        raise InputError(f"{name} is one string; give a list of strings")
    return [value if isinstance(value, str) else _missing(name, value) for value in values]


def _missing(name: str, value: object) -> str:
    if str(value) not in ("None", "nan", "<NA>"):
        raise InputError(f"{name} holds a value of type {type(value).__name__}; give strings")
    return ""
