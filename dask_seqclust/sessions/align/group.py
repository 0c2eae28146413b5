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

Planes = NDArray[np.uint8]  # a row for each byte of the counts
LANES = v.BYTES
ABSENT = 0  # the place of the masks of all zeros, for a page that no lane holds
_UNMADE = -1
CACHE_BYTES = 1 << 26  # only what is used takes memory
_OVERRUN = 2 * LANES  # a row reads the masks of the column after its last


class Group(NamedTuple):
    lengths: NDArray[np.int64]
    pages: NDArray[np.int32]  # by column, then lane; -1 past a session's end
    masks: NDArray[np.int8]  # for each cached page: the lanes that hold it at all, then its masks
    places: NDArray[np.int32]  # for each page: where its masks start, ABSENT or _UNMADE
    owners: NDArray[np.int32]  # for each slot of the cache: its page
    state: NDArray[np.int64]  # the bytes of a slot, the number of slots, and how many were made
    cells: NDArray[np.uint8]  # one row of the recurrence: up to two vectors a column
    best: NDArray[np.int32]  # each lane's highest score


def empty_group(longest: int, page_count: int) -> Group:
    """Working memory for sessions of up to `longest` pages, with codes below `page_count`."""
    slot = (longest + 1) * LANES
    cache = max(min(CACHE_BYTES, slot * (page_count + 1)), 2 * slot)
    return Group(
        lengths=np.zeros(LANES, np.int64),
        pages=np.empty(slot, np.int32),
        masks=aligned_bytes(cache + _OVERRUN).view(np.int8),
        places=np.zeros(page_count, np.int32),
        owners=np.empty(cache // LANES, np.int32),
        state=np.array([LANES, 0, 0], np.int64),
        cells=aligned_bytes(2 * slot),
        best=aligned_bytes(4 * LANES).view(np.int32),
    )


def aligned_bytes(size: int) -> NDArray[np.uint8]:
    """Bytes that start a cache line, so that no vector straddles two."""
    padded = np.empty(size + LANES, np.uint8)
    return padded[-padded.ctypes.data % LANES :][:size]


@inner
def fill_group(group: Group, codes: NDArray[np.int32], offsets: NDArray[np.int64]) -> None:
    """Replace the group's sessions by the first 64 of these, which are sorted by length."""
    for at in range(group.state[0] - LANES):
        if group.pages[at] >= 0:
            group.places[group.pages[at]] = ABSENT
    size = min(LANES, len(offsets) - 1)
    slot = (offsets[size] - offsets[size - 1] + 1) * LANES
    for at in range(slot):
        group.pages[at] = -1
        group.masks[at] = 0
    for lane in range(size):
        group.lengths[lane] = offsets[lane + 1] - offsets[lane]
        for column in range(group.lengths[lane]):
            page = codes[offsets[lane] + column]
            group.pages[column * LANES + lane] = page
            group.places[page] = _UNMADE
    slots = (len(group.masks) - _OVERRUN) // slot - 1
    group.state[0], group.state[1], group.state[2] = slot, slots, 0


@inner
def masks_of(group: Group, page: int) -> int:
    """Where in `group.masks` this page's slot starts. It holds until the next call."""
    place: int = v.element(group.places, page)
    return place if place != _UNMADE else _make_masks(group, page)


@called
def _make_masks(group: Group, page: int) -> int:
    v.keep_apart(0)
    size, slots, made = group.state[0], group.state[1], group.state[2]
    slot = made % slots + 1
    if made >= slots:
        group.places[group.owners[slot]] = _UNMADE
    place: int = slot * size
    group.owners[slot], group.places[page], group.state[2] = page, place, made + 1
    anywhere = v.zeros8(0)
    for at in range(0, size - LANES, LANES):
        lanes = v.where_equal(group.pages, at, page)
        v.store(lanes, group.masks, place + LANES + at)
        anywhere = v.maximum(anywhere, lanes)
        v.keep_rolled(lanes)
    v.store(anywhere, group.masks, place)
    return place


@inner
def write_counts(counts: Any, wanted: int, out: Planes, at: int) -> None:
    """Write the first `wanted` lanes: the lowest bytes to `out[0]`, the next to `out[1]`."""
    for plane in range(min(len(out), LANES // v.lane_count(counts))):
        part = v.shift_right(counts, v.full(counts, 8 * plane))
        if wanted < v.lane_count(counts):
            part = v.first_lanes(part, wanted, v.load_lanes(part, out[plane], at))
        v.store_lanes(part, out[plane], at)
