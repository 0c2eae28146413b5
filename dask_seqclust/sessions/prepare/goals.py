"""Goals and their funnels: who reaches them, and what a session did before it got there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.occurrences import first_place, starts_of
from dask_seqclust.sessions.ragged import Indices
from dask_seqclust.sessions.read.selection import events_named, events_of, named_by, page_as_read

NEVER = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Goal:
    """`page` is a page, an event or a pattern, and `funnel` has the steps that lead to it."""

    page: str
    funnel: tuple[str, ...] = ()

    @property
    def steps(self) -> tuple[str, ...]:
        return (*self.funnel, self.page)


def step_named(
    typed: str, sessions: Sessions, known: Sequence[str] = (), role: str = "goal"
) -> str:
    """The page, event or pattern as it was typed, or else as the rules of reading name it."""
    names = list(dict.fromkeys([*sessions.pages, *events_of(sessions)["name"].unique(), *known]))
    if named_by(name := page_as_read(str(typed), sessions, names), names).any():
        return name
    from rapidfuzz import fuzz, process

    nearest = process.extract(name, sorted(names), scorer=fuzz.ratio, processor=str.lower)
    hint = ", ".join(repr(found[0]) for found in nearest[:3])
    raise InputError(f"no session has the {role} page {name!r}; the nearest names are {hint}")


def pages_before(sessions: Sessions, step: str) -> Indices:
    """For each session, how many pages it saw before it first reached `step`, or `NEVER`."""
    distinct, fired = sessions.distinct, events_named(sessions, step)
    place = first_place(distinct, named_by(step, sessions.pages)[distinct.codes])
    before = np.where(place < distinct.offsets[1:], place - distinct.offsets[:-1], NEVER)
    before = before[sessions.rows]
    np.minimum.at(before, fired["at"].to_numpy(), fired["after"].to_numpy())
    return before


def before_funnels(sessions: Sessions, goals: Sequence[Goal]) -> Indices:
    """For each session, how many pages it saw before it entered any funnel."""
    lengths = sessions.distinct.lengths[sessions.rows]
    for step in {step for goal in goals for step in goal.steps}:
        lengths = np.minimum(lengths, pages_before(sessions, step))
    return lengths


def cut(sessions: Sessions, lengths: Indices) -> Sessions:
    """The first `lengths` pages of each session."""
    whole = sessions.distinct.lengths
    if np.array_equal(lengths, whole[sessions.rows]):
        return sessions
    width = int(whole.max()) + 1
    kinds, places = np.unique(sessions.rows * width + lengths, return_inverse=True)
    starts = starts_of(sessions.distinct, *np.divmod(kinds, width))
    firsts, rows = starts.distinct()
    return replace(sessions, distinct=starts.take(firsts), rows=rows[places])
