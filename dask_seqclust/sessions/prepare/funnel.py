"""Finds a goal's funnel: the last stretch that nearly all who convert pass, and few others."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

import numpy as np

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.cluster.sampling import spread
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.occurrences import holding, last_place, owners, starts_of
from dask_seqclust.sessions.prepare.goals import NEVER, Goal, pages_before, step_named
from dask_seqclust.sessions.prepare.veil import Veil
from dask_seqclust.sessions.ragged import Ragged

NEARLY_ALL = 0.8
# Those who convert must be this many times as likely to see a step as the others are.
LEAST_ODDS = 2
_FEWEST_CONVERSIONS = 10  # any page of fewer could pass for a step
_SAMPLED = 20_000
_WIDEST_GAP = 3  # between two steps, in pages: there may be a login, or a choice of payments
_SHARP_RISE = 1.2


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
    distinct, before = sessions.distinct, pages_before(sessions, goal)
    converts = before != NEVER
    if not _FEWEST_CONVERSIONS <= (conversions := int(converts.sum())) < len(sessions):
        return ()
    # Sorted, so that the sample does not depend on the order of the input.
    rows, lengths = sessions.rows[converts], before[converts]
    order = np.lexsort([lengths, rows])[spread(np.ones(conversions), min(conversions, _SAMPLED))]
    ways = starts_of(distinct, rows[order], lengths[order])
    visits = np.unique(owners(ways) * len(sessions.pages) + ways.codes) % len(sessions.pages)
    passed = np.bincount(visits, minlength=len(sessions.pages)) / len(ways)
    common = np.flatnonzero(passed >= NEARLY_ALL).tolist()
    others = np.bincount(sessions.rows[~converts], minlength=len(distinct))
    chain: list[int] = []
    odds, reached = {}, 0.0
    for distance, page in sorted((_pages_to_go(ways, page), page) for page in common):
        passed_by_others = np.average(holding(distinct, distinct.codes == page), weights=others)
        if distance > reached + _WIDEST_GAP:
            break
        if passed[page] >= LEAST_ODDS * passed_by_others and may_show(sessions.pages[page]):
            chain, reached = [page, *chain], distance
            odds[page] = passed_by_others * others.sum() / (passed[page] * conversions)
    if holding(ways, ~np.isin(ways.codes, common)).mean() < 1 - NEARLY_ALL / 2:
        # One journey alone converts, so all its pages qualify. The funnel starts where it narrows.
        rates = np.array([*(1 / (1 + odds[page]) for page in chain), 1])
        rises = np.flatnonzero(rates[1:] >= _SHARP_RISE * rates[:-1])
        chain = chain[rises[0] + 1 :] if len(rises) else chain[_journey_length(ways, chain) :]
    return tuple(sessions.pages[page] for page in chain)


def _pages_to_go(ways: Ragged, page: int) -> float:
    """How far before the goal the page is last seen, as a rule."""
    places = last_place(ways, ways.codes == page)
    return float(np.median((ways.offsets[1:] - places)[places >= 0]))


def _journey_length(ways: Ragged, chain: list[int]) -> int:
    """How many of the chain's pages must stay out of the funnel to leave a journey of two."""
    return max(0, 2 - int(np.median(ways.lengths)) + len(chain))
