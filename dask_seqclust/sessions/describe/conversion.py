"""Who reaches a goal, and where on the way through its funnel the others leave."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dask_seqclust.sessions.describe.placement import Placement
from dask_seqclust.sessions.describe.rates import Rate, rates
from dask_seqclust.sessions.occurrences import Flags, last_place
from dask_seqclust.sessions.prepare.goals import NEVER, Goal, pages_before
from dask_seqclust.sessions.prepare.screening import REASONS
from dask_seqclust.sessions.ragged import Indices
from dask_seqclust.sessions.read.selection import named_by

LISTED_PAGES = 3


class FunnelStep(NamedTuple):
    """Of the sessions that `reached` a step, those `lost` got no further through the funnel.

    Of these, some `ended` there, and the others went to another page `instead`.
    """

    page: str
    reached: int
    lost: int
    ended: int
    instead: dict[str, int]


class Passage(NamedTuple):
    """How a group of sessions fares with a goal. The last step is the goal."""

    rate: Rate
    steps: tuple[FunnelStep, ...]


@dataclass(frozen=True, eq=False)
class GoalResult:
    """`overall` covers every session read. `groups` are those of `Placement.groups`."""

    goal: Goal
    reached: Flags
    everyone: Passage
    groups: tuple[Passage, ...]

    @property
    def page(self) -> str:
        return self.goal.page

    @property
    def overall(self) -> Rate:
        return self.everyone.rate

    def set_aside(self, reason: str) -> Passage:
        return self.groups[REASONS.index(reason) - len(REASONS)]


def measure_conversion(placement: Placement, goal: Goal) -> GoalResult:
    screening, groups, count = placement.screening, placement.groups, placement.k + len(REASONS)
    before = [pages_before(screening.read, step) for step in goal.steps]
    reached = before[-1] != NEVER
    steps, went_on = [], reached
    for step, pages in reversed(list(zip(goal.steps, before, strict=True))):
        here = pages != NEVER
        lost = np.flatnonzero(here & ~went_on)
        arrived = np.bincount(groups[here], minlength=count).tolist()
        onward = _next_pages(placement, step, lost, pages[lost])
        by_group = (onward[groups[lost] == group] for group in range(count))
        parts = zip([*arrived, sum(arrived)], [*by_group, onward], strict=True)
        steps.append([_step(step, *part, placement.sessions.pages) for part in parts])
        went_on = went_on | here
    weights = screening.given_weights
    found = [*rates(reached, groups, count, weights), *rates(reached, None, 1, weights)]
    *passages, everyone = map(Passage, found, zip(*reversed(steps), strict=True))
    return GoalResult(goal, reached, everyone, tuple(passages))


def _next_pages(placement: Placement, step: str, sessions: Indices, before: Indices) -> Indices:
    """The page that each of these sessions went to from its last visit to `step`, or -1."""
    read, shown = placement.screening.read, placement.sessions
    last = last_place(read.distinct, named_by(step, read.pages)[read.distinct.codes])
    last = (last - read.distinct.offsets[:-1])[read.rows[sessions]]
    rows, offsets = shown.rows[sessions], shown.distinct.offsets
    places = offsets[rows] + np.where(last >= 0, last + 1, before)  # an event has no place
    return np.where(places < offsets[rows + 1], shown.distinct.codes.take(places, mode="clip"), -1)


def _step(step: str, reached: int, onward: Indices, pages: tuple[str, ...]) -> FunnelStep:
    codes, counts = np.unique(onward[onward >= 0], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:LISTED_PAGES]
    instead = {pages[codes[at]]: int(counts[at]) for at in commonest}
    return FunnelStep(step, reached, len(onward), int((onward < 0).sum()), instead)
