"""What an entry in the table of measures says."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from dask_seqclust.sessions.align.counts import Conversion, Counts
from dask_seqclust.sessions.align.explain import Explanation, Journey
from dask_seqclust.sessions.ragged import Ragged


@dataclass(frozen=True, eq=False)
class Metric(ABC):
    """Its fields are the options of `Measure` that it takes."""

    conversion = Conversion.SHARE

    @property
    def fingerprint(self) -> tuple[object, ...]:
        """What decides a block, beside the name and the sessions."""
        return (2, 1, 1, 1)  # as in the stores that exist

    @abstractmethod
    def fill(self, a: Ragged, b: Ragged) -> Counts:
        """A row for each of `a`. Both are sorted by length, and `b is a` for a square."""

    @abstractmethod
    def explain(self, a: Journey, b: Journey) -> Explanation: ...
