"""Optimal matching of every session of one set with every session of another, a pair to a lane.

A pair's distance is the cost of deleting both sessions, less the most that an alignment gains by
setting spells face to face. A plain state is a spell of one step. Neighbours in the canonical
order often start alike, and the rows of a start that they share are filled once.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import called, inner, kernel
from dask_seqclust.sessions.align import vectors as v
from dask_seqclust.sessions.align.counts import Distances, mirrored
from dask_seqclust.sessions.align.group import CACHE_BYTES, aligned_bytes
from dask_seqclust.sessions.align.intrinsics import BYTES
from dask_seqclust.sessions.align.needleman_wunsch import best_gains
from dask_seqclust.sessions.ragged import Codes, Indices

_KEPT_BYTES = 1 << 18  # rows that stay in the processor's cache for the next session


class CodedSpells(NamedTuple):
    """Sessions, sorted by their number of spells."""

    codes: Codes
    offsets: Indices
    deletion: Indices  # the cost of deleting each session


class SpellKinds(NamedTuple):
    """For each code of a spell."""

    place: Indices  # its state's row or column in the table of gains
    state: Codes
    bonus: Indices  # two spells of one state also gain the lesser of theirs


class SpellGains(NamedTuple):
    table: NDArray[Any]  # as narrow as can be: with many pages, reading it takes most of the time
    rows: SpellKinds
    columns: SpellKinds


class _Workspace(NamedTuple):
    profiles: NDArray[Any]  # a cache: what a spell of the rows gains at each column, in each lane
    owners: Indices  # for each slot of the cache, a power of two in all: its spell, or -1
    cells: NDArray[Any]  # the border, the first rows, and one for all later; each ends in a 0
    ends: NDArray[np.uint32]  # for each lane: where in a row its last column is
    lanes: SpellKinds  # of the lanes' spells, laid out as a row is


def matching_distances(
    a: CodedSpells, b: CodedSpells, gains: SpellGains, scale: float
) -> Distances:
    """If `b is a`, half is computed."""
    out = np.zeros((len(a.deletion), len(b.deletion)), np.float32)
    # No alignment gains more than twice the cost of deleting either session.
    ceiling = 2 * int(min(a.deletion.max(initial=0), b.deletion.max(initial=0)))
    lane = np.min_scalar_type(max(ceiling, 0xFFFF))
    slot = (int(np.diff(b.offsets).max(initial=0)) + 1) * BYTES
    slots = 1 << min(CACHE_BYTES // slot // 2, len(gains.rows.place)).bit_length()
    rows = 2 + _KEPT_BYTES // slot
    profiles, cells = (aligned_bytes(count * slot).view(lane) for count in (slots, rows))
    cells = cells.reshape(rows, -1)
    cells[:] = 0
    lanes = SpellKinds._make(np.zeros(cells.shape[1], side.dtype) for side in gains.columns)
    owners, ends = np.empty(slots, np.int64), np.empty(BYTES, np.uint32)
    space = _Workspace(profiles, owners, cells, ends, lanes)
    _match(a, b, gains, scale, b is a, space, out)
    return mirrored(out) if b is a else out


@kernel("space", "out")
def _match(
    a: CodedSpells,
    b: CodedSpells,
    gains: SpellGains,
    scale: float,
    square: bool,
    space: _Workspace,
    out: Distances,
) -> None:
    profiles, owners, cells, ends, lanes = space
    zero = v.zeros_of(cells)
    width, slots, kept = v.lane_count(zero), len(owners), len(cells) - 1
    for start in range(0, len(b.deletion), width):
        stop = min(start + width, len(b.deletion))
        columns = _lay_out(b, start, stop, gains.columns, space)
        deletion = b.deletion[start:stop]
        previous = a.codes[:0]
        for row in range(start if square else 0, len(a.deletion)):
            session = a.codes[a.offsets[row] : a.offsets[row + 1]]
            for step in range(min(_shared_start(previous, session), kept - 1), len(session)):
                spell = v.element(session, step)
                slot = spell & (slots - 1)
                at = slot * columns * width
                if v.element(owners, slot) != spell:
                    owners[slot] = spell
                    _make_profile(gains, spell, lanes, profiles[at : at + columns * width])
                above, below = cells[min(step, kept)], cells[min(step + 1, kept)]
                best_gains(zero, above, below, columns, profiles, at, None)
            distances, own = out[row, start:stop], a.deletion[row]
            last, previous = cells[min(len(session), kept)], session
            for lane in range(len(distances)):
                distances[lane] = (own + deletion[lane] - np.int64(last[ends[lane]])) / scale


@inner
def _shared_start(a: Codes, b: Codes) -> int:
    at = 0
    while at < min(len(a), len(b)) and v.element(a, at) == v.element(b, at):
        at += 1
    return at


@inner
def _lay_out(b: CodedSpells, start: int, stop: int, kinds: SpellKinds, space: _Workspace) -> int:
    """Give a lane to each of these sessions, and return the columns of the longest."""
    width = v.lane_count(v.zeros_of(space.cells))
    for slot in range(len(space.owners)):
        space.owners[slot] = -1
    for lane in range(stop - start):
        session = b.codes[b.offsets[start + lane] : b.offsets[start + lane + 1]]
        space.ends[lane] = space.cells.shape[1] - 1
        for column, spell in enumerate(session):
            at = space.ends[lane] = column * width + lane
            space.lanes.place[at], space.lanes.state[at] = kinds.place[spell], kinds.state[spell]
            space.lanes.bonus[at] = kinds.bonus[spell]
    return len(session)


@called
def _make_profile(gains: SpellGains, spell: int, lanes: SpellKinds, profile: Any) -> None:
    """Past a lane's last column lie an earlier session's spells, which change nothing before it."""
    v.mark_cold(0)
    table, bonus = gains.table[gains.rows.place[spell]], gains.rows.bonus[spell]
    for at in range(len(profile)):
        profile[at] = table[np.uint32(lanes.place[at])]
    state = gains.rows.state[spell]
    for at in range(len(profile) if bonus else 0):
        profile[at] += min(bonus, lanes.bonus[at]) if lanes.state[at] == state else 0
