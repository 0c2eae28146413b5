"""What goes into a clustering of one query's results, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Result:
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
    """What a user can choose, whatever the method."""

    min_size: int = 2
    language: str = "english"
    stop_words: frozenset[str] = frozenset()
    stop_labels: frozenset[str] = frozenset()
    synonyms: Mapping[str, str] = field(default_factory=dict)
    embeddings: str | None = None
