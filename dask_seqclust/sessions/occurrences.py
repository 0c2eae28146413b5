"""Finds pages in many sessions at once. A place is an index into all sessions' codes."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.ragged import Indices, Ragged

Flags = NDArray[np.bool_]


def first_place(sessions: Ragged, wanted: Flags, starts: Indices | None = None) -> Indices:
    """In each session, the first wanted place from its start or from `starts`; else its end."""
    hits = np.append(np.flatnonzero(wanted), len(wanted))
    found = hits[np.searchsorted(hits[:-1], sessions.offsets[:-1] if starts is None else starts)]
    places: Indices = np.minimum(found, sessions.offsets[1:])
    return places


def last_place(sessions: Ragged, wanted: Flags) -> Indices:
    """In each session, the last wanted place; else -1."""
    hits = np.append(-1, np.flatnonzero(wanted))
    found = hits[np.searchsorted(hits, sessions.offsets[1:]) - 1]
    return np.where(found >= sessions.offsets[:-1], found, -1)


def holding(sessions: Ragged, wanted: Flags) -> Flags:
    """Which sessions have a wanted place."""
    return first_place(sessions, wanted) < sessions.offsets[1:]


def following(sessions: Ragged, path: Iterable[int]) -> Flags:
    """Which sessions hold these pages in this order, with any others between."""
    cursors = sessions.offsets[:-1]
    for page in path:
        cursors = first_place(sessions, sessions.codes == page, cursors) + 1
    return cursors <= sessions.offsets[1:]


def owners(sessions: Ragged) -> Indices:
    """The session of each place."""
    return np.repeat(np.arange(len(sessions)), sessions.lengths)


def starts_of(sessions: Ragged, rows: Indices, lengths: Indices) -> Ragged:
    """The first `lengths` pages of the sessions `rows`."""
    shift = np.repeat(sessions.offsets[rows] - (np.cumsum(lengths) - lengths), lengths)
    return Ragged.from_lengths(sessions.codes[np.arange(len(shift)) + shift], lengths)
