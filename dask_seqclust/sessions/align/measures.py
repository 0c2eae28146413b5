"""A measure of distance between sessions: an entry of the table, with the user's options."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.align import metrics
from dask_seqclust.sessions.align.counts import Conversion, Counts, Distances, Table
from dask_seqclust.sessions.align.explain import Explanation, showable
from dask_seqclust.sessions.align.metrics import DEFAULT_METRIC, METRICS
from dask_seqclust.sessions.align.metrics.interface import Metric
from dask_seqclust.sessions.ragged import Indices, Ragged

MEASURES = tuple(METRICS)
LONGEST_SESSION = 1_000_000  # keeps a length exact in a float32


@dataclass(frozen=True)
class Measure:
    name: str = DEFAULT_METRIC
    match: float = 2
    mismatch: float = -1
    gap: float = -1
    border: str = "paper"

    def __post_init__(self) -> None:
        if self.name not in METRICS:
            raise InputError(f"unknown metric {self.name!r}; choose from {', '.join(METRICS)}")
        for name, default in ((option.name, option.default) for option in fields(self)[1:]):
            if getattr(self, name) != default and not hasattr(self.metric, name):
                raise InputError(f"{self.name} has no {name} to set; leave it out")
        self.metric.fingerprint  # noqa: B018 (it refuses bad options)

    @classmethod
    def from_options(cls, metric: str = DEFAULT_METRIC, **options: Any) -> "Measure":
        return cls(metric, **options)

    @cached_property
    def metric(self) -> Metric:
        entry: type[Metric] = pkgutil.resolve_name(f"{metrics.__name__}.{METRICS[self.name]}")
        return entry(*(getattr(self, option.name) for option in fields(entry)))

    @property
    def conversion(self) -> Conversion:
        return self.metric.conversion

    @property
    def normalised(self) -> bool:
        return self.conversion == Conversion.SHARE

    def counts(self, a: Ragged, b: Ragged) -> Counts:
        """The count of each pair, with a row for each of `a`. If `b is a`, half is computed."""
        (a_sorted, a_places), (b_sorted, b_places) = _by_length(a), _by_length(b)
        counts = self.metric.fill(a_sorted, a_sorted if b is a else b_sorted)
        if a_places is not None:
            counts = counts[a_places]
        return counts if b_places is None else counts.take(b_places, axis=1)

    def table(self, a: Ragged, b: Ragged) -> Table:
        return Table.of(self.counts(a, b), a.lengths, b.lengths, self.conversion)

    def distances(self, a: Ragged, b: Ragged) -> Distances:
        return self.table(a, b).distances()

    def precise(self, distances: Distances, lengths: Indices, other_lengths: Indices) -> Any:
        """These pairs' distances in double precision. The denominator gives the fraction back."""
        whole, wide = np.maximum(np.maximum(lengths, other_lengths), 1), distances.astype(float)
        return np.rint(wide * whole) / whole if self.normalised else wide

    def explain(self, a: Sequence[object], b: Sequence[object]) -> Explanation:
        return self.metric.explain(*showable(a, b))._replace(name=self.name)


def _by_length(sessions: Ragged) -> tuple[Ragged, Indices | None]:
    """The sessions sorted, and the place that each went to, unless they were sorted already."""
    lengths = sessions.lengths
    if (longest := lengths.max(initial=0)) > LONGEST_SESSION:
        raise InputError(f"a session of {longest:,} pages is over the limit of {LONGEST_SESSION:,}")
    if np.all(lengths[1:] >= lengths[:-1]):
        return sessions, None
    order = np.argsort(lengths, kind="stable")
    return sessions.take(order), np.argsort(order)
