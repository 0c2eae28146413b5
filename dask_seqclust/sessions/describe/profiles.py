"""What each cluster is like: its examples, pages, steps, entries, exits, length and duration."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dask_seqclust.sessions.cluster.sampling import at_marks, spread
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.describe.flow import FlowStep, trace_flow
from dask_seqclust.sessions.describe.placement import Placement
from dask_seqclust.sessions.describe.tallies import Tally, tally_pages_and_steps
from dask_seqclust.sessions.ragged import Floats, Indices
from dask_seqclust.sessions.read.selection import known_column

LISTED = 5
EXAMPLE_PAGES = 40
SAMPLE_SESSIONS = 50
# A page or step sets a cluster apart if its share there leads by this much, and beyond chance.
LEAST_LEAD = 0.02
LEAST_Z = 2
_MOST_USUAL_PAGES = 200
_NO_WEIGHT = 1e-12  # lets a group that weighs nothing be described
_QUARTERS = np.array([0.25, 0.5, 0.75])


class Trait(NamedTuple):
    """A page or a step, and the share of sessions that hold it, in the cluster and outside."""

    pages: tuple[str, ...]
    share: float
    elsewhere: float


class Share(NamedTuple):
    name: str
    share: float


class Quartiles(NamedTuple):
    lower: float
    median: float
    upper: float


class Example(NamedTuple):
    """A real journey (its first `EXAMPLE_PAGES` pages), and the sessions that took it."""

    pages: tuple[str, ...]
    length: int
    sessions: int
    share: float
    distance: float


@dataclass(frozen=True)
class Profile:
    """A group of sessions. `sample` is spread evenly over it, from the medoid outwards."""

    size: int = 0
    mean_distance: float | None = None
    examples: tuple[Example, ...] = ()
    sample: tuple[Example, ...] = ()
    journeys: tuple[Example, ...] = ()  # the commonest
    flow: tuple[FlowStep, ...] = ()
    usual_pages: tuple[str, ...] = ()  # commonest first
    pages: tuple[Trait, ...] = ()
    steps: tuple[Trait, ...] = ()
    entries: tuple[Share, ...] = ()
    exits: tuple[Share, ...] = ()
    length: Quartiles | None = None
    seconds: Quartiles | None = None


@dataclass(frozen=True, eq=False)
class _Members:
    """Some distinct sessions of `sessions`."""

    sessions: Sessions
    rows: Indices
    counts: Indices
    weights: Floats
    distances: Floats

    def example(self, at: int) -> Example:
        codes = self.sessions.distinct[self.rows[at]]
        pages = tuple(self.sessions.pages[code] for code in codes[:EXAMPLE_PAGES].tolist())
        share = float(self.weights[at] / self.weights.sum())
        return Example(pages, len(codes), int(self.counts[at]), share, float(self.distances[at]))

    def commonest(self, codes: NDArray[Any]) -> tuple[Share, ...]:
        shares = np.bincount(codes, self.weights) / self.weights.sum()
        return tuple(Share(self.sessions.pages[at], float(shares[at])) for at in _largest(shares))


@dataclass(frozen=True, eq=False)
class _Contrast:
    """A group's common pages or steps, against all the other compared sessions."""

    items: Indices
    share: Floats
    elsewhere: Floats
    telling: NDArray[np.bool_]

    @classmethod
    def of_each(cls, tallies: Sequence[Tally], sizes: Sequence[float]) -> Iterator["_Contrast"]:
        # Rarer items cannot lead by enough, and they are nearly all of a large tally.
        common = [t.items[t.counts >= LEAST_LEAD * n] for t, n in zip(tallies, sizes, strict=True)]
        wanted, total = np.unique(np.concatenate(common)), max(sum(sizes), _NO_WEIGHT)
        overall = Tally(wanted, np.zeros(len(wanted)))
        for tally in tallies:
            overall.counts[:] += tally.counts_of(wanted)
        for tally, items, size in zip(tallies, common, np.maximum(sizes, _NO_WEIGHT), strict=True):
            here, everywhere = tally.counts_of(items), overall.counts_of(items)
            others, pooled = max(total - size, 1), everywhere / total
            share, elsewhere = here / size, (everywhere - here) / others
            error = np.sqrt((pooled * (1 - pooled)).clip(0) * (1 / size + 1 / others))
            telling = share - elsewhere >= np.maximum(LEAST_LEAD, LEAST_Z * error)
            yield cls(items, share, elsewhere, telling | (size == total))

    def leading(self) -> list[int]:
        return _largest((self.share - self.elsewhere) * self.telling)

    def trait(self, at: int, names: Sequence[str], is_step: bool = False) -> Trait:
        codes = divmod(self.items[at], len(names)) if is_step else (self.items[at],)
        pages = tuple(names[code] for code in codes)
        return Trait(pages, float(self.share[at]), float(self.elsewhere[at]))


def profile_clusters(placement: Placement) -> list[Profile]:
    """A profile for each cluster, and last one for the outliers."""
    compared, weights = placement.screening.compared, placement.screening.compared_weights
    counts, (labels, distances, *_) = compared.weights, placement.labelling
    # On the scale of counts, for the test against chance.
    weights = np.maximum(weights * (len(compared) / (weights.sum() or 1)), _NO_WEIGHT)
    groups = [
        _Members(compared, rows, counts[rows], weights[rows], distances[rows])
        for rows in _positions_by_label(labels, placement.k)
    ]
    tallies = [
        tally_pages_and_steps(compared.distinct, group.rows, group.weights, len(compared.pages))
        for group in groups
    ]
    sizes = [float(group.weights.sum()) for group in groups]
    pages, steps = (_Contrast.of_each(kind, sizes) for kind in zip(*tallies, strict=True))
    parts = zip(groups, pages, steps, _durations(placement), strict=True)
    return [_profile(*part) if len(part[0].rows) else Profile() for part in parts]


def _profile(
    group: _Members, pages: _Contrast, steps: _Contrast, seconds: Quartiles | None
) -> Profile:
    names, distinct = group.sessions.pages, group.sessions.distinct
    starts, stops = distinct.offsets[group.rows], distinct.offsets[group.rows + 1]
    size, quarters = int(group.counts.sum()), group.weights.sum() * _QUARTERS
    # The commonest journeys, then one from the middle of the cluster and one near its edge.
    common = _largest(group.weights / (1 + group.distances * 1e-9))
    examples = dict.fromkeys([*common[:3], *_spread(group, 5)[2::2], *common[3:]])
    usual = pages.items[np.argsort(-pages.share, kind="stable")[:_MOST_USUAL_PAGES]]
    return Profile(
        size=size,
        mean_distance=float(np.average(group.distances, weights=group.weights)),
        examples=tuple(map(group.example, list(examples)[:LISTED])),
        sample=tuple(map(group.example, _spread(group, min(size, SAMPLE_SESSIONS)))),
        journeys=tuple(map(group.example, common)),
        flow=trace_flow(distinct, group.rows, group.weights, names),
        usual_pages=tuple(names[code] for code in usual),
        pages=tuple(pages.trait(at, names) for at in pages.leading()),
        steps=tuple(steps.trait(at, names, is_step=True) for at in steps.leading()),
        entries=group.commonest(distinct.codes[starts]),
        exits=group.commonest(distinct.codes[stops - 1]),
        # Distinct sessions are in order of length.
        length=Quartiles(*(stops - starts)[at_marks(group.weights, quarters)].tolist()),
        seconds=seconds,
    )


def _spread(group: _Members, count: int) -> list[int]:
    """Members at even ranks of distance from the medoid."""
    order = np.argsort(group.distances, kind="stable")
    members: list[int] = order[spread(group.weights[order], count)].tolist()
    return members


def _largest(values: NDArray[Any]) -> list[int]:
    """The positions of the few largest positive values. Among equal ones the first wins."""
    least = np.partition(values, -LISTED)[-LISTED] if len(values) > LISTED else 0
    leaders = np.flatnonzero((values >= least) & (values > 0))
    largest: list[int] = leaders[np.argsort(-values[leaders], kind="stable")[:LISTED]].tolist()
    return largest


def _positions_by_label(labels: Indices, k: int) -> list[Indices]:
    """For each cluster, and last for -1."""
    groups = (labels % (k + 1)).astype(np.min_scalar_type(k))  # narrow integers sort by radix
    sizes = np.bincount(groups, minlength=k + 1)
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(sizes)[:-1])


def _durations(placement: Placement) -> list[Quartiles | None]:
    found: list[Quartiles | None] = [None] * (placement.k + 1)
    if (seconds := known_column(placement.sessions, "duration")) is not None:
        quartiles = (
            pl.DataFrame({"cluster": placement.labels, "seconds": seconds})
            .filter(pl.col("cluster") >= 0, pl.col("seconds").is_not_null())
            .group_by("cluster")
            .agg(pl.col("seconds").quantile(q, "linear").alias(str(q)) for q in (0.25, 0.5, 0.75))
        )
        for cluster, *values in quartiles.iter_rows():
            found[cluster] = Quartiles(*values)
    return found
