"""The counts of one run that a later one is compared with. They hold nothing of any visitor."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.describe.conversion import GoalResult
from dask_seqclust.sessions.describe.placement import Placement
from dask_seqclust.sessions.describe.tallies import Tally, tally_pages_and_steps
from dask_seqclust.sessions.occurrences import Flags, owners
from dask_seqclust.sessions.prepare.veil import HIDDEN, MOST_SHOWN
from dask_seqclust.sessions.ragged import Indices, Ragged

MOST_PAGES, MOST_STEPS = 2 * MOST_SHOWN, 50_000

Count = tuple[int, int]  # so many, of so many sessions


@dataclass(frozen=True)
class Census:
    """Whole sessions, counted once for each page and step that they hold.

    Attributes
    ----------
    steps
        Three lists: positions in `pages` from and to, and the sessions that take the step.
    unlisted
        The most sessions that a page, and a step, can have had without being listed.
    usual
        For each cluster, the positions of the pages that its sessions usually hold.
    misfits
        The compared sessions that are in no cluster, or mostly on pages unusual for theirs.
    strangers
        The compared sessions that are mostly on pages that no other session had.
    goals
        For each goal: all sessions, and then each cluster's.
    """

    sessions: int
    pages: tuple[str, ...]
    holders: tuple[int, ...]
    steps: tuple[tuple[int, ...], tuple[int, ...], tuple[int, ...]]
    unlisted: tuple[int, int]
    usual: tuple[tuple[int, ...], ...] = ()
    misfits: int = 0
    strangers: int = 0
    goals: dict[str, tuple[Count, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        places = [at for some in (*self.steps[:2], *self.usual) for at in some]
        if not (
            len(self.holders) == len(self.pages) > max(places, default=-1)
            and min([*places, *self.holders, *self.steps[2]], default=0) >= 0
            and len(set(map(len, self.steps))) == 1
        ):
            raise ValueError("the counts of pages and steps are damaged")

    @classmethod
    def of_pages(cls, sessions: Sessions) -> "Census":
        rows, width = np.flatnonzero(sessions.distinct.lengths), len(sessions.pages)
        pages, steps = tally_pages_and_steps(
            sessions.distinct, rows, sessions.weights[rows].astype(np.float64), width
        )
        codes, holders, unlisted_page = _commonest(pages, MOST_PAGES)
        place = np.full(width, -1)
        place[codes] = np.arange(len(codes))
        listed = (place[steps.items // width] >= 0) & (place[steps.items % width] >= 0)
        pairs, takers, unlisted_step = _commonest(
            Tally(steps.items[listed], steps.counts[listed]), MOST_STEPS
        )
        first, second = (tuple(place[side].tolist()) for side in np.divmod(pairs, width))
        names = tuple(sessions.pages[code] for code in codes)
        unlisted = unlisted_page, max(unlisted_page, unlisted_step)
        return cls(len(sessions), names, holders, (first, second, takers), unlisted)

    @cached_property
    def by_page(self) -> dict[str, int]:
        return dict(zip(self.pages, self.holders, strict=True))

    @cached_property
    def by_step(self) -> dict[tuple[str, str], int]:
        return {(self.pages[a], self.pages[b]): n for a, b, n in zip(*self.steps, strict=True)}

    def mostly_rare(self, journeys: Sessions, at_most: int = 0) -> Flags:
        """Which distinct journeys are mostly on pages that so few of its sessions had."""
        held = (self.by_page.get(page, self.unlisted[0]) for page in journeys.pages)
        rare = [n <= at_most and HIDDEN not in p for n, p in zip(held, journeys.pages, strict=True)]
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
        visits = labels[owners(journeys.distinct)] * width + journeys.distinct.codes
        return (labels < 0) | _mostly(journeys.distinct, ~np.isin(visits, usual))


def take_census(
    placement: Placement, usual: Sequence[Sequence[str]], conversions: Sequence[GoalResult]
) -> Census:
    census, journeys = Census.of_pages(placement.sessions), placement.screening.compared
    place = {page: at for at, page in enumerate(census.pages)}
    census = replace(
        census, usual=tuple(tuple(place[p] for p in some if p in place) for some in usual)
    )
    alone = census.mostly_rare(journeys, at_most=1) & (placement.labelling.labels >= 0)
    return replace(
        census,
        misfits=int(journeys.weights[census.misfitting(placement) | alone].sum()),
        strangers=int(journeys.weights[alone].sum()),
        goals={found.page: goal_counts(found, placement.k) for found in conversions},
    )


def goal_counts(conversion: GoalResult, k: int) -> tuple[Count, ...]:
    passages = (conversion.everyone, *conversion.groups[:k])
    return tuple((rate.reached, rate.sessions) for rate, _ in passages)


def _mostly(sessions: Ragged, wanted: Flags) -> Flags:
    return 2 * np.bincount(owners(sessions), wanted, len(sessions)) > sessions.lengths


def _commonest(tally: Tally, most: int) -> tuple[Indices, tuple[int, ...], int]:
    """The commonest items in their own order, their counts, and the highest count left out."""
    order, counts = np.argsort(-tally.counts, kind="stable"), tally.counts.astype(np.int64)
    kept = np.sort(order[:most])
    return tally.items[kept], tuple(counts[kept].tolist()), int(counts[order[most:]].max(initial=0))
