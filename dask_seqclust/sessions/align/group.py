"""A group of up to 64 sessions, laid out so that each is a lane of the vectors.

The recurrences never compare pages. They read a page's *masks*: for each column, the lanes that
hold that page there. Masks are made on first use and kept in a bounded cache, so the cost of a
cell does not depend on how many distinct pages there are.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import called, inner
from dask_seqclust.sessions.align import vectors as v
from dask_seqclust.sessions.align.intrinsics import BYTES
from dask_seqclust.sessions.ragged import Codes

Planes = NDArray[np.uint8]  # a row for each byte of the counts
LANES, MASK = BYTES, v.MASK_BYTES
ABSENT = 0  # the place of the masks of all zeros, for a page that no lane holds
_UNMADE = -1
CACHE_BYTES = 1 << 26  # only what is used takes memory
_OVERRUN = 2 * MASK  # a row reads the masks of the column after its last


class Group(NamedTuple):
    lengths: NDArray[np.int64]
    pages: NDArray[np.int32]  # by column, then lane; -1 past a session's end
    masks: NDArray[np.int8]  # for each cached page: the lanes that hold it at all, then its masks
    places: NDArray[np.int32]  # for each page: where its masks start, ABSENT or _UNMADE
    owners: NDArray[np.int32]  # for each slot of the cache: its page
    state: NDArray[np.int64]  # the columns, the number of slots, and how many were made
    cells: NDArray[np.uint8]  # one row of the recurrence: up to three vectors a column
    best: NDArray[np.int32]  # each lane's highest score


def empty_group(longest: int, page_count: int) -> Group:
    """Working memory for sessions of up to `longest` pages, with codes below `page_count`."""
    slot = (longest + 1) * MASK
    cache = max(min(CACHE_BYTES, slot * (page_count + 1)), 3 * slot)
    return Group(
        lengths=np.zeros(LANES, np.int64),
        pages=np.empty(longest * LANES, np.int32),
        masks=aligned_bytes(cache + _OVERRUN).view(np.int8),
        places=np.zeros(page_count, np.int32),
        owners=np.empty(min(cache // MASK, page_count + 1), np.int32),
        state=np.zeros(3, np.int64),
        cells=aligned_bytes(3 * (longest + 1) * LANES),
        best=aligned_bytes(4 * LANES).view(np.int32),
    )


def aligned_bytes(size: int) -> NDArray[np.uint8]:
    """Bytes that start a cache line, so that no vector straddles two."""
    padded = np.empty(size + LANES, np.uint8)
    return padded[-padded.ctypes.data % LANES :][:size]


@inner
def fill_group(group: Group, codes: NDArray[np.int32], offsets: NDArray[np.int64]) -> None:
    """Replace the group's sessions by the first 64 of these, which are sorted by length."""
    for at in range(group.state[0] * LANES):
        if group.pages[at] >= 0:
            group.places[group.pages[at]] = ABSENT
    size = min(LANES, len(offsets) - 1)
    columns = offsets[size] - offsets[size - 1]
    slot = (columns + 1) * MASK
    for at in range(columns * LANES):
        group.pages[at] = -1
    for at in range(slot):
        group.masks[at] = 0
    for lane in range(size):
        group.lengths[lane] = offsets[lane + 1] - offsets[lane]
        for column in range(group.lengths[lane]):
            page = codes[offsets[lane] + column]
            group.pages[column * LANES + lane] = page
            group.places[page] = _UNMADE
    slots = (len(group.masks) - _OVERRUN) // slot - 1
    group.state[0], group.state[1], group.state[2] = columns, slots, 0


@inner
def masks_of(group: Group, page: int) -> int:
    """Where in `group.masks` this page's slot starts. It holds until the next call."""
    place: int = v.element(group.places, page)
    return place if place != _UNMADE else _make_masks(group, page)


@inner
def masks_of_two(group: Group, session: Codes, at: int) -> tuple[int, int]:
    """For two pages in a row. Past the session's end comes a page that no lane holds."""
    first = masks_of(group, v.element(session, at))
    if at + 1 == len(session):
        return first, ABSENT
    second: int = v.element(group.places, v.element(session, at + 1))
    if second == _UNMADE:  # making it may take the first one's slot
        second = _make_masks(group, v.element(session, at + 1))
        first = masks_of(group, v.element(session, at))
    return first, second


@called
def _make_masks(group: Group, page: int) -> int:
    v.mark_cold(0)
    columns, slots, made = group.state[0], group.state[1], group.state[2]
    slot = made % slots + 1
    if made >= slots:
        group.places[group.owners[slot]] = _UNMADE
    place: int = slot * (columns + 1) * MASK
    group.owners[slot], group.places[page], group.state[2] = page, place, made + 1
    anywhere = v.zeros8(0)
    for column in range(columns):
        lanes = v.where_equal(group.pages, column * LANES, page)
        v.store_mask(lanes, group.masks, place + (column + 1) * MASK)
        anywhere = v.maximum(anywhere, lanes)
        v.keep_rolled(lanes)
    v.store_mask(anywhere, group.masks, place)
    return place


@inner
def write_counts(counts: Any, wanted: int, out: Planes, at: int) -> None:
    """Write the first `wanted` lanes: the lowest bytes to `out[0]`, the next to `out[1]`."""
    for plane in range(min(len(out), v.lane_bytes(counts))):
        part = v.shift_right(counts, v.full(counts, 8 * plane))
        if wanted < v.lane_count(counts):
            part = v.first_lanes(part, wanted, v.load_lanes(part, out[plane], at))
        v.store_lanes(part, out[plane], at)
