"""Optimal matching of every session of one set with every session of another, a pair to a lane.

A pair's distance is the cost of deleting both sessions, less the most that an alignment gains by
setting spells face to face. A plain state is a spell of one step.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import called, kernel
from dask_seqclust.sessions.align import vectors as v
from dask_seqclust.sessions.align.counts import Distances, transposed
from dask_seqclust.sessions.align.group import CACHE_BYTES, aligned_bytes
from dask_seqclust.sessions.align.needleman_wunsch import best_gains, clear_row
from dask_seqclust.sessions.ragged import Codes, Indices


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
    table: Indices
    rows: SpellKinds
    columns: SpellKinds


class _Workspace(NamedTuple):
    profiles: NDArray[Any]  # a cache: what a spell of the rows gains at each column, in each lane
    owners: Indices  # for each slot of the cache: its spell, or -1
    cells: NDArray[Any]


def matching_distances(
    a: CodedSpells, b: CodedSpells, gains: SpellGains, scale: float
) -> Distances:
    """If `b is a`, half is computed."""
    out = np.zeros((len(a.deletion), len(b.deletion)), np.float32)
    # No alignment gains more than twice the cost of deleting either session.
    ceiling = 2 * int(min(a.deletion.max(initial=0), b.deletion.max(initial=0)))
    lane = np.min_scalar_type(max(ceiling, 0xFFFF))
    slot = (int(np.diff(b.offsets).max(initial=0)) + 1) * v.BYTES
    slots = max(1, min(CACHE_BYTES // slot, len(gains.rows.place)))
    profiles, cells = (aligned_bytes(size).view(lane) for size in (slots * slot, slot))
    _match(a, b, gains, scale, b is a, _Workspace(profiles, np.empty(slots, np.int64), cells), out)
    return np.maximum(out, transposed(out), out=out) if b is a else out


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
    profiles, owners, cells = space
    zero = v.zeros_of(cells)
    width, slots = v.lane_count(zero), len(owners)
    for start in range(0, len(b.deletion), width):
        stop = min(start + width, len(b.deletion))
        columns = b.offsets[stop] - b.offsets[stop - 1]
        for slot in range(slots):
            owners[slot] = -1
        for row in range(start if square else 0, len(a.deletion)):
            clear_row(zero, cells, columns)
            for spell in a.codes[a.offsets[row] : a.offsets[row + 1]]:
                slot = spell if spell < slots else spell % slots
                at = slot * columns * width
                if v.element(owners, slot) != spell:
                    owners[slot] = spell
                    _make_profile(gains, spell, b, start, stop, profiles[at:], width)
                best_gains(zero, cells, columns, profiles, at, None)
            for other in range(start, stop):
                last = b.offsets[other + 1] - b.offsets[other] - 1
                gained = np.int64(cells[last * width + other - start]) if last >= 0 else 0
                out[row, other] = (a.deletion[row] + b.deletion[other] - gained) / scale


@called
def _make_profile(
    gains: SpellGains, spell: int, b: CodedSpells, start: int, stop: int, profile: Any, width: int
) -> None:
    """What lies past a lane's last column changes nothing before it."""
    v.keep_apart(0)
    rows, columns = gains.rows, gains.columns
    table, state, bonus = gains.table[rows.place[spell]], rows.state[spell], rows.bonus[spell]
    for lane in range(stop - start):
        facing = b.codes[b.offsets[start + lane] : b.offsets[start + lane + 1]]
        for column, other in enumerate(facing):
            extra = min(bonus, columns.bonus[other]) if columns.state[other] == state else 0
            profile[column * width + lane] = table[columns.place[other]] + extra
