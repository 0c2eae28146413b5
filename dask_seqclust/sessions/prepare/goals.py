"""Goals and their funnels: who reaches them, and what a session did before it got there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.occurrences import first_place, starts_of
from dask_seqclust.sessions.ragged import Indices
from dask_seqclust.sessions.read.pages.naming import page_names
from dask_seqclust.sessions.read.selection import known_column, named_by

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
    names = list(dict.fromkeys([*sessions.pages, *_events(sessions)["name"], *known]))
    for name in (str(typed), page_names([str(typed)], sessions.rules, names)[0]):
        if named_by(name, names).any():
            return name
    from rapidfuzz import fuzz, process

    nearest = process.extract(name, sorted(names), scorer=fuzz.ratio, processor=str.lower)
    hint = ", ".join(repr(found[0]) for found in nearest[:3])
    raise InputError(f"no session has the {role} page {name!r}; the nearest names are {hint}")


def pages_before(sessions: Sessions, step: str) -> Indices:
    """For each session, how many pages it saw before it first reached `step`, or `NEVER`."""
    distinct, events = sessions.distinct, _events(sessions)
    place = first_place(distinct, named_by(step, sessions.pages)[distinct.codes])
    before = np.where(place < distinct.offsets[1:], place - distinct.offsets[:-1], NEVER)
    before = before[sessions.rows]
    names = events["name"].unique()
    fired = events.filter(pl.col("name").is_in(names.filter(named_by(step, list(names))).implode()))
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


def _events(sessions: Sessions) -> pl.DataFrame:
    """A row for each session `at`, and `name` of an event in it, with the pages it came `after`."""
    schema = pl.Schema({"at": pl.Int64, "name": pl.String, "after": pl.Int64})
    events = known_column(sessions, "events")
    if events is None or events.dtype != pl.List:
        return pl.DataFrame(schema=schema)
    rows = events.to_frame().with_row_index("at").explode("events").unnest("events")
    return rows.drop_nulls().select(schema.names()).cast(schema)
