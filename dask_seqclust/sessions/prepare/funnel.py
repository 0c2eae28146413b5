"""Finds a goal's funnel: the last stretch that nearly all who convert pass, and few others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.cluster.sampling import spread
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.occurrences import (
    Flags,
    first_place,
    holding,
    last_place,
    owners,
    starts_of,
)
from dask_seqclust.sessions.prepare.goals import NEVER, Goal, pages_before, step_named
from dask_seqclust.sessions.prepare.veil import Veil
from dask_seqclust.sessions.ragged import Floats, Ragged

NEARLY_ALL, SOME = 0.8, 0.1  # of the sessions that convert
# How many times as likely those must be to see a step as the others are; and a sure step.
LEAST_ODDS, SURE_ODDS = 1.6, 5
_FEWEST_CONVERSIONS = 10  # any page of fewer could pass for a step
_SAMPLED = 20_000
_WIDEST_GAP = 2  # ordinary pages between a step and the goal
_SHARP_RISE = 1.2
_TIED = 0.6  # a page belongs to another's journey if it comes before it this often


def find_goals(
    sessions: Sessions, goals: Sequence[str], funnels: Sequence[Sequence[str]], veil: Veil | None
) -> list[Goal]:
    """The goals as they were typed. The first have these `funnels`, and the others get theirs."""
    if len(funnels) > len(goals):
        raise InputError("each --funnel belongs to a --goal; give as many goals, in the same order")
    found: dict[str, Goal] = {}
    for typed, given in zip_longest(goals, funnels):
        page = step_named(typed, sessions)
        if given is None:
            funnel = find_funnel(sessions, page, lambda step: not veil or veil.name(step) == step)
        else:
            funnel = tuple(step_named(step, sessions, role="funnel") for step in given)
        found.setdefault(page, Goal(page, tuple(dict.fromkeys(s for s in funnel if s != page))))
    return list(found.values())


def find_funnel(sessions: Sessions, goal: str, may_show: Callable[[str], bool]) -> tuple[str, ...]:
    """The pages in the order in which they are passed, without the goal."""
    before = pages_before(sessions, goal)
    converts = before != NEVER
    if not _FEWEST_CONVERSIONS <= (conversions := int(converts.sum())) < len(sessions):
        return ()
    # Sorted, so that the sample does not depend on the order of the input.
    rows, lengths = sessions.rows[converts], before[converts]
    order = np.lexsort([lengths, rows])[spread(np.ones(conversions), min(conversions, _SAMPLED))]
    ways = _Ways(starts_of(sessions.distinct, rows[order], lengths[order]), len(sessions.pages))
    others = np.bincount(sessions.rows[~converts], minlength=len(sessions.distinct))
    odds = np.zeros(len(sessions.pages))
    for page in np.flatnonzero(ways.passed >= SOME):
        seen = holding(sessions.distinct, sessions.distinct.codes == page)
        odds[page] = ways.passed[page] / max(np.average(seen, weights=others), 1e-9)
        odds[page] *= may_show(sessions.pages[page])
    # A page at which sessions begin is where journeys start, though a few do return to a cart.
    hot = (odds >= LEAST_ODDS) & (ways.entered <= np.where(odds >= SURE_ODDS, 3 * SOME, SOME))
    steps = _common_steps(ways, hot, odds)
    common = ways.passed >= NEARLY_ALL
    if holding(ways.sessions, ~common[ways.sessions.codes]).mean() < _TIED:
        # One journey alone converts, so all its pages qualify. The funnel starts where it narrows.
        journey = sorted(np.flatnonzero(common).tolist(), key=ways.to_go, reverse=True)
        rates = 1 / (1 + others.sum() / conversions / np.maximum(odds[journey], 1e-9))
        rises = np.flatnonzero(rates[1:] >= _SHARP_RISE * rates[:-1]) + 1
        start = next((at for at in rises if at > 1 and journey[at] in steps), len(journey))
        steps = [page for page in journey[start:] if page in steps]
    else:
        steps = [*_branches(ways.before(steps), hot), *steps]
    return tuple(sessions.pages[page] for page in steps)


@dataclass(frozen=True, eq=False)
class _Ways:
    """What the converting sessions did before the goal, among so many `pages`."""

    sessions: Ragged
    pages: int

    @cached_property
    def passed(self) -> Floats:
        """The share that sees each page."""
        visits = np.unique(owners(self.sessions) * self.pages + self.sessions.codes)
        return np.bincount(visits % self.pages, minlength=self.pages) / max(len(self.sessions), 1)

    @cached_property
    def entered(self) -> Floats:
        starts = self.sessions.codes[self.sessions.offsets[:-1][self.sessions.lengths > 0]]
        return np.bincount(starts, minlength=self.pages) / len(self.sessions)

    def to_go(self, page: int, counted: Flags | None = None) -> float:
        """How many pages, or `counted` ones, follow the last visit to `page`, as a rule."""
        codes, ends = self.sessions.codes, self.sessions.offsets[1:]
        so_far = np.cumsum(
            np.ones(len(codes), bool) if counted is None else counted[codes], dtype=int
        )
        places = last_place(self.sessions, codes == page)
        return float(np.median((so_far[ends - 1] - so_far[places])[places >= 0]))

    def before(self, pages: Sequence[int], of_visitors: bool = False) -> "_Ways":
        """Each way up to the first of `pages`; of all, or only of those that see one."""
        offsets = self.sessions.offsets
        stops = first_place(self.sessions, np.isin(self.sessions.codes, pages))
        rows = np.flatnonzero(stops < offsets[1:]) if of_visitors else np.arange(len(stops))
        return _Ways(starts_of(self.sessions, rows, (stops - offsets[:-1])[rows]), self.pages)

    def vary(self) -> bool:
        """Whether most have a page that is not among those which most others have too."""
        untied = self.passed[self.sessions.codes] < _TIED
        return bool(holding(self.sessions, untied).mean() >= _TIED)


def _common_steps(ways: _Ways, hot: Flags, odds: Floats) -> list[int]:
    """Those that nearly all pass: right before the goal, or else with a journey before them."""
    common = hot & (ways.passed >= NEARLY_ALL)

    def is_step(page: int) -> bool:
        if not ways.to_go(page, ~common):
            return True
        near = odds[page] >= SURE_ODDS or ways.to_go(page, ~hot) <= _WIDEST_GAP
        return bool(near and np.mean(ways.before([page]).sessions.lengths > 1) >= NEARLY_ALL)

    steps = filter(is_step, np.flatnonzero(common).tolist())
    return sorted(steps, key=ways.to_go, reverse=True)


def _branches(ways: _Ways, hot: Flags) -> list[int]:
    """Checkouts side by side, if nearly all end in one. Unlike a journey, each is fed by many."""
    pages = np.flatnonzero(hot & (ways.passed >= SOME)).tolist()
    pages = [page for page in pages if ways.before([page], of_visitors=True).vary()]
    lasts = ways.sessions.codes[ways.sessions.offsets[1:][ways.sessions.lengths > 0] - 1]
    if np.isin(lasts, pages).sum() < NEARLY_ALL * len(ways.sessions):
        return []
    return sorted(pages, key=ways.to_go, reverse=True)
