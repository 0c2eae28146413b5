"""The counts of one run that a later one is compared with. They hold nothing of any visitor."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.describe.conversion import GoalResult
from dask_seqclust.sessions.describe.placement import Placement
from dask_seqclust.sessions.describe.tallies import Tally, tally_pages_and_steps
from dask_seqclust.sessions.occurrences import Flags, owners
from dask_seqclust.sessions.prepare.screening import Screening
from dask_seqclust.sessions.prepare.veil import MOST_SHOWN, Veil
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged
from dask_seqclust.sessions.read.selection import known_column

MOST_PAGES, MOST_STEPS = 2 * MOST_SHOWN, 50_000


class Count(NamedTuple):
    """Some sessions: their weight, which is shown, and their worth as independent evidence."""

    weight: float = 0
    evidence: float = 0


class Scales(NamedTuple):
    """What each session adds to a `Count`."""

    weights: Floats
    evidence: Floats

    @classmethod
    def of(cls, screening: Screening) -> "Scales":
        """A visitor's sessions are alike, so together they are one piece of evidence."""
        weights = evidence = screening.weights
        if np.any(weights % 1):  # a survey's weights; whole ones count repeats
            evidence = weights * weights.sum() / (weights @ weights)
        if (visitors := known_column(screening.read, "visitor")) is not None:
            shared = visitors.to_frame("id").select(pl.col("id").count().over("id").clip(1))
            evidence = evidence / shared.to_series().to_numpy()
        return cls(weights, evidence)

    def total(self, chosen: Flags | slice) -> Count:
        return Count(*(float(side[chosen].sum()) for side in self))

    def by_group(self, groups: Indices, size: int, chosen: Flags | slice) -> list[Count]:
        sums = (
            np.bincount(groups[chosen], side[chosen], size)[:size].astype(float) for side in self
        )
        return _counts(*sums)


@dataclass(frozen=True)
class Census:
    """Whole sessions, counted once for each page and step that they hold.

    Attributes
    ----------
    steps, takers
        Positions in `pages`, from and to, and the sessions that take the step.
    unlisted
        The most evidence that a page, and a step, can have had without being listed.
    groups
        The sessions of each cluster, and last the outliers.
    usual
        For each cluster, the positions of the pages that its sessions usually hold.
    misfits
        The compared sessions that are in no cluster, or mostly on pages unusual for theirs.
    strangers
        The clustered sessions that are mostly on pages that no other session had.
    goals
        For each goal, the sessions that reach it: of all, and then of each cluster.
    """

    sessions: Count
    pages: tuple[str, ...]
    holders: tuple[Count, ...]
    steps: tuple[tuple[int, int], ...]
    takers: tuple[Count, ...]
    unlisted: tuple[float, float]
    groups: tuple[Count, ...] = ()
    usual: tuple[tuple[int, ...], ...] = ()
    misfits: Count = field(default_factory=Count)
    strangers: Count = field(default_factory=Count)
    goals: dict[str, tuple[Count, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        places = [at for some in (*self.steps, *self.usual) for at in some]
        counts = (*self.holders, *self.takers, *self.groups, *sum(self.goals.values(), ()))
        if not (
            len(self.holders) == len(self.pages) > max(places, default=-1)
            and len(self.steps) == len(self.takers)
            and min(places, default=0) >= 0
            and all(0 <= count.weight <= self.sessions.weight + 1 for count in counts)
        ):
            raise ValueError("the counts of pages and steps are damaged")

    @classmethod
    def of_pages(cls, sessions: Sessions, scales: Scales) -> "Census":
        rows, width = np.flatnonzero(sessions.distinct.lengths), len(sessions.pages)

        def tallied(side: Floats) -> tuple[Tally, Tally]:
            weights = np.bincount(sessions.rows, side).astype(np.float64)
            return tally_pages_and_steps(sessions.distinct, rows, weights[rows], width)

        pages, steps = shown = tallied(scales.weights)
        tested = shown if np.array_equal(*scales) else tallied(scales.evidence)
        kept, unlisted_page = _commonest(tested[0].counts, MOST_PAGES)
        codes, holders = pages.items[kept], _counts(pages.counts[kept], tested[0].counts[kept])
        place = np.full(width, -1)
        place[codes] = np.arange(len(codes))
        ends = place[np.column_stack(np.divmod(steps.items, width))]
        listed = np.flatnonzero(ends.min(axis=1, initial=0) >= 0)
        kept, unlisted_step = _commonest(tested[1].counts[listed], MOST_STEPS)
        kept = listed[kept]
        return cls(
            scales.total(slice(None)),
            tuple(sessions.pages[code] for code in codes),
            tuple(holders),
            tuple((first, second) for first, second in ends[kept].tolist()),
            tuple(_counts(steps.counts[kept], tested[1].counts[kept])),
            (unlisted_page, max(unlisted_page, unlisted_step)),
        )

    @cached_property
    def by_page(self) -> dict[str, Count]:
        return dict(zip(self.pages, self.holders, strict=True))

    @cached_property
    def by_step(self) -> dict[tuple[str, str], Count]:
        steps = ((self.pages[first], self.pages[second]) for first, second in self.steps)
        return dict(zip(steps, self.takers, strict=True))

    @cached_property
    def veil(self) -> Veil:
        return Veil.showing(self.pages)

    @property
    def compared(self) -> Count:
        return Count(*map(sum, zip(*self.groups, strict=True)))

    def mostly_rare(self, journeys: Sessions, at_most: float = 0) -> Flags:
        """Which distinct journeys are mostly on pages for which it has so little evidence."""
        unlisted = Count(0, self.unlisted[0])
        rare = [
            (at_most > 0 or page not in self.by_page)
            and self.by_page.get(page, unlisted).evidence <= at_most
            and not self.veil.is_catch_all(page)
            for page in journeys.pages
        ]
        return _mostly(journeys.distinct, np.array(rare, bool)[journeys.distinct.codes])

    def misfitting(self, placement: Placement) -> Flags:
        """Which distinct compared sessions fit no cluster well."""
        journeys, labels = placement.screening.compared, placement.labelling.labels
        code_of, width = {p: code for code, p in enumerate(journeys.pages)}, len(journeys.pages)
        usual = [
            cluster * width + code_of[self.pages[at]]
            for cluster, places in enumerate(self.usual)
            for at in places
            if self.pages[at] in code_of
        ]
        codes = journeys.distinct.codes
        unusual = ~np.isin(labels[owners(journeys.distinct)] * width + codes, usual)
        unusual &= ~np.array(list(map(self.veil.is_catch_all, journeys.pages)), bool)[codes]
        return (labels < 0) | _mostly(journeys.distinct, unusual)


def take_census(
    placement: Placement, usual: Sequence[Sequence[str]], goals: Sequence[GoalResult]
) -> Census:
    scales, groups, k = Scales.of(placement.screening), placement.groups, placement.k
    census = Census.of_pages(placement.sessions, scales)
    place = {page: at for at, page in enumerate(census.pages)}
    places = tuple(tuple(place[page] for page in some if page in place) for some in usual)
    census = replace(census, usual=places)
    alone = census.mostly_rare(placement.screening.compared, at_most=1)
    alone &= placement.labelling.labels >= 0
    return replace(
        census,
        groups=tuple(scales.by_group(groups, k + 1, slice(None))),
        misfits=scales.total(placement.for_every_session(census.misfitting(placement) | alone, 0)),
        strangers=scales.total(placement.for_every_session(alone, 0)),
        goals={
            goal.page: (scales.total(goal.reached), *scales.by_group(groups, k, goal.reached))
            for goal in goals
        },
    )


def _counts(weights: Floats, evidence: Floats) -> list[Count]:
    return list(map(Count, weights.round(6).tolist(), evidence.round(2).tolist()))


def _mostly(sessions: Ragged, wanted: Flags) -> Flags:
    return 2 * np.bincount(owners(sessions), wanted, len(sessions)) > sessions.lengths


def _commonest(counts: Floats, most: int) -> tuple[Indices, float]:
    """The ascending positions of the largest, and the highest count left out."""
    order = np.argsort(-counts, kind="stable")
    return np.sort(order[:most]), float(counts[order[most:]].max(initial=0))
