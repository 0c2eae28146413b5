"""What an entry in the table of measures says."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from dask_seqclust.sessions.align.counts import Conversion, Counts
from dask_seqclust.sessions.align.explain import Explanation, Journey
from dask_seqclust.sessions.collection import Sessions, as_sessions
from dask_seqclust.sessions.ragged import Floats, Ragged


@dataclass(frozen=True, eq=False)
class Metric(ABC):
    """It takes the options of `Measure` that it has fields for. Two methods are all it needs."""

    conversion = Conversion.SHARE
    one_length = False  # it compares only sessions of equal length
    pairwise = False  # it holds a matrix of the user's, too heavy to go with every task

    @abstractmethod
    def fill(self, a: Ragged, b: Ragged) -> Counts:
        """A row for each of `a`. Both are sorted by length, and `b is a` for a square."""

    @abstractmethod
    def explain(self, a: Journey, b: Journey) -> Explanation:
        """A page's code is its place among the sorted pages of the two."""

    @property
    def fingerprint(self) -> tuple[object, ...]:
        """What decides a block, beside the name and the sessions."""
        return (2, 1, 1, 1)  # as in the stores that exist

    @property
    def scale(self) -> float | None:
        """How many units make 1, if every distance is a whole number of them."""
        return None

    def accept(self, given: Any) -> tuple[Self, Sessions]:
        """The sessions in what a user passed."""
        return self, as_sessions(given)

    def learn(self, sessions: Sessions, weights: Floats) -> Self:
        return self

    def tied_to(self, pages: Sequence[str]) -> Self:
        """For sessions in which a page's code is its place in `pages`."""
        return self

    def to_json(self) -> dict[str, Any]:
        """The options that are not plain values as given, and under `learned` what it learned."""
        return {}

    @classmethod
    def restored(cls, options: dict[str, Any], learned: Any) -> Self:
        return cls(**options)
