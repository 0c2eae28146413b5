"""Where each page occurs in a tile of sessions, and from that the matching cells of each pair.

A match is two bytes: its column, then its row. A pair's matches are listed row by row, and within
a row from right to left. So an earlier one lies above and to the left if its column is lower.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import inner
from dask_seqclust.sessions.align import vectors as v
from dask_seqclust.sessions.align.group import LANES, aligned_bytes
from dask_seqclust.sessions.ragged import Codes, Indices

Bytes = NDArray[np.uint8]
TILE = 512
MOST_ROWS, MOST_COLUMNS = 255, 128
FULL = 255  # a list of this size may have lost matches
LIST_BYTES = 576  # an odd number of cache lines, so that the lists spread over the whole cache
_MOST_VISITS = 32  # of one session to one page: the matches that fit behind a full list
_AT_ONCE = 4  # matches in a word
_EACH_ROW_BYTE = 0x0100_0100_0100_0100


class Index(NamedTuple):
    """Each page of the tile has a slot, and each slot a run of entries. Other pages have slot 0.

    A first page is entered twice. That changes no count, and tells it from a lone ordinary match.
    """

    slots: NDArray[np.int32]  # by page
    visits: Bytes  # by slot, then session
    totals: NDArray[np.int32]  # of each slot's visits
    starts: NDArray[np.int32]  # of each slot's entries
    stops: NDArray[np.int32]
    columns: NDArray[np.int64]  # by entry: up to four visits of a session, as matches in row 0
    sessions: NDArray[np.int16]
    places: NDArray[np.int32]  # where those matches go if the session's list is empty


def empty_index(page_count: int, visit_count: int) -> Index:
    """Working memory for tiles of sessions with so many visits in all."""
    entries = min(visit_count, TILE * MOST_COLUMNS)
    slots = min(page_count, entries) + 1
    return Index(
        np.zeros(page_count, np.int32),
        aligned_bytes(slots * TILE),
        *np.zeros((3, slots), np.int32),
        *(np.empty(entries, kind) for kind in (np.int64, np.int16, np.int32)),
    )


@inner
def fill_index(index: Index, codes: Codes, offsets: Indices) -> None:
    """Enter a tile's sessions. The tile before must have been cleared."""
    slots, totals, used, taken = index.slots, index.totals, 1, 0
    for page in codes[offsets[0] : offsets[-1]]:
        if slots[page] == 0:
            slots[page], totals[used], used = used, 0, used + 1
        totals[slots[page]] += 1
    for slot in range(used):
        index.starts[slot], index.stops[slot], taken = taken, taken, taken + totals[slot]
        for lane in range(0, TILE, LANES):
            v.store(v.zeros8(0), index.visits, slot * TILE + lane)
    for session in range(len(offsets) - 1):
        length = offsets[session + 1] - offsets[session]
        for turn in range(length + (length > 0)):
            column = max(length - 1 - turn, 0)
            _enter(index, slots[codes[offsets[session] + column]], session, column)


@inner
def _enter(index: Index, slot: int, session: int, column: int) -> None:
    seen, stop = index.visits[slot * TILE + session], index.stops[slot]
    index.visits[slot * TILE + session] = seen + 1 if seen < _MOST_VISITS else FULL
    if seen >= _MOST_VISITS:
        return
    if seen % _AT_ONCE:
        index.columns[stop - 1] |= column << 16 * (seen % _AT_ONCE)
    else:
        index.columns[stop], index.sessions[stop] = column, session
        index.places[stop], index.stops[slot] = session * LIST_BYTES + 2 * seen, stop + 1


@inner
def clear_index(index: Index, codes: Codes, offsets: Indices) -> None:
    for page in codes[offsets[0] : offsets[-1]]:
        index.slots[page] = 0


@inner
def visits_to(index: Index, page: int, lane: int) -> Any:
    """Of 64 sessions of the tile, from `lane` on."""
    return v.load(v.zeros8(0), index.visits, v.element(index.slots, page) * TILE + lane)


@inner
def count_matches(index: Index, session: Codes) -> int:
    """With all of the tile's sessions together."""
    total = 0
    for row in range(len(session)):
        v.keep_rolled(row)
        slot = v.element(index.slots, v.element(session, row))
        total += v.element(index.totals, slot)
        v.prefetch(index.columns, v.element(index.starts, slot))
    return total


@inner
def list_matches(index: Index, session: Codes, lists: Bytes, sizes: Bytes) -> None:
    """List the matches with each of the tile's sessions.

    A word is written whole, and the next overwrites what it had too many. The sizes grow once a
    row, as the loop is twice as slow if it writes what it reads.
    """
    zero = v.zeros8(0)
    for lane in range(0, TILE, LANES):
        v.store(zero, sizes, lane)
    for row in range(len(session)):
        slot, rows = v.element(index.slots, v.element(session, row)), row * _EACH_ROW_BYTE
        for entry in range(v.element(index.starts, slot), v.element(index.stops, slot)):
            size = v.byte(sizes, v.element(index.sessions, entry))
            matches = v.element(index.columns, entry) | rows
            v.store(matches, lists, v.element(index.places, entry) + 2 * size)
        for lane in range(0, TILE, LANES):
            visits = v.load(zero, index.visits, slot * TILE + lane)
            v.store(v.add_to_ceiling(v.load(zero, sizes, lane), visits), sizes, lane)
