"""Picks the pairs with few matches, and brings those with about as many into one vector."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from dask_seqclust.runtime.jit import inner, kernel
from dask_seqclust.sessions.align import vectors as v
from dask_seqclust.sessions.align.group import LANES, aligned_bytes, write_counts
from dask_seqclust.sessions.align.intrinsics import AVX512
from dask_seqclust.sessions.align.job import Job, Output
from dask_seqclust.sessions.align.sabdm import LocalScores
from dask_seqclust.sessions.align.sparse.chains import (
    HIGHEST_SCORE,
    Matches,
    count_chains,
    empty_matches,
    load_matches,
    score_matches,
)
from dask_seqclust.sessions.align.sparse.index import (
    FULL,
    LIST_BYTES,
    MOST_COLUMNS,
    MOST_ROWS,
    TILE,
    Bytes,
    Index,
    clear_index,
    count_matches,
    empty_index,
    fill_index,
    list_matches,
    visits_to,
)
from dask_seqclust.sessions.ragged import Indices

LEAST_VISITS = 1000  # in the rows' sessions together: fewer do not repay an index
_ROWS = 8
_PAIRS = _ROWS * TILE
# Where filling every cell is as quick: at one match in so many cells, or for a list whose size is
# so many times the root of its cells. Such a list is rare, and has a vector almost to itself.
_CELLS_A_MATCH, _SIZE_BY_ROOT = 32 if AVX512 else 22, 5


class PairBatch(NamedTuple):
    """A few rows against a tile. Pair `p` is its row `p // TILE` and its session `p % TILE`."""

    lists: Bytes
    sizes: Bytes
    picked: Indices
    ranked: Indices  # the picked pairs by size
    places: Indices  # for each size: where its next pair goes among the ranked
    lanes: Bytes  # a vector, to be read or written lane by lane


def settle_sparse(job: Job, output: Output, scores: LocalScores, page_count: int) -> None:
    """Do the part of a job that is quicker by its matches. The rest stays pending."""
    suits = scores.mismatch == scores.gap == 1 and scores.match <= HIGHEST_SCORE
    if not suits or len(job.codes) < LEAST_VISITS:
        return
    lengths = np.diff(job.lane_offsets)
    if (short := int(np.searchsorted(lengths, MOST_COLUMNS, "right"))) < len(lengths):
        job = job._replace(lane_offsets=job.lane_offsets[: short - short % LANES + 1])
    batch = PairBatch(
        lists=aligned_bytes(_PAIRS * LIST_BYTES),
        sizes=aligned_bytes(_PAIRS),
        picked=np.empty(_PAIRS, np.int64),
        ranked=np.zeros(_PAIRS + LANES, np.int64),
        places=np.empty(FULL, np.int64),
        lanes=aligned_bytes(LANES),
    )
    index = empty_index(page_count, int(job.lane_offsets[-1]))
    align_sparse(job, output, scores, index, batch, empty_matches())


@kernel("output", "index", "batch", "matches")
def align_sparse(
    job: Job, output: Output, scores: LocalScores, index: Index, batch: PairBatch, matches: Matches
) -> None:
    for start in range(0, len(job.lane_offsets) - 1, TILE):
        tile = job.lane_offsets[start : start + TILE + 1]
        fill_index(index, job.lane_codes, tile)
        for top in range(0, len(job.reach), _ROWS):
            picked = 0
            for row in range(top, min(top + _ROWS, len(job.reach))):
                picked = _pick(job, output, index, batch, row, start, picked)
            if picked:
                _rank(batch, picked)
            for stop in range(picked, 0, -LANES):
                pairs = batch.ranked[max(0, stop - LANES) : stop]
                _align(output, scores, batch, matches, pairs, top, start)
        clear_index(index, job.lane_codes, tile)


@inner
def _pick(
    job: Job, output: Output, index: Index, batch: PairBatch, row: int, start: int, picked: int
) -> int:
    """Take on a row's groups in the tile, where that pays. Returns the pairs picked by now."""
    session = job.codes[job.offsets[row] : job.offsets[row + 1]]
    tile = job.lane_offsets[start : start + TILE + 1]
    lanes, cells = min(job.reach[row] - start, len(tile) - 1), len(session) * (tile[-1] - tile[0])
    if lanes <= 0 or len(session) > MOST_ROWS:
        return picked
    found = count_matches(index, session)
    if (found + min(found, len(tile))) * _CELLS_A_MATCH >= cells:  # a pair costs as a match does
        return picked
    zero, first = v.zeros8(0), row % _ROWS * TILE
    list_matches(index, session, batch.lists[first * LIST_BYTES :], batch.sizes[first:])
    longest = int(_SIZE_BY_ROOT * sqrt(cells / (len(tile) - 1)))
    one, too_many = v.full(zero, 1), v.full(zero, min(FULL, longest + 1))
    for lane in range(0, lanes, LANES):
        wanted = min(lanes - lane, LANES)
        sizes = v.first_lanes(v.load(zero, batch.sizes, first + lane), wanted, zero)
        if v.lanes_set(v.at_least(sizes, too_many)):
            continue
        output.pending[(start + lane) // LANES, row] = False
        # A lone match counts 1, unless the border cancels it.
        counts = v.minimum(sizes, one)
        write_counts(counts, wanted, output.planes, row * output.width + start + lane)
        in_top_row = v.minimum(visits_to(index, v.element(session, 0), lane), counts)
        others = v.lanes_set(v.at_least(v.add_to_ceiling(sizes, in_top_row), v.full(zero, 2)))
        while others:
            batch.picked[np.uint64(picked)] = first + lane + v.lowest_set(others)
            picked, others = picked + 1, others & (others - 1)
    return picked


@inner
def _rank(batch: PairBatch, picked: int) -> None:
    """A counting sort."""
    places, taken = batch.places, 0
    for size in range(FULL):
        places[size] = 0
    for at in range(picked):
        places[np.uint64(v.byte(batch.sizes, batch.picked[at]))] += 1
    for size in range(FULL):
        taken, places[size] = taken + places[size], taken
    for at in range(picked):
        size = v.byte(batch.sizes, batch.picked[at])
        batch.ranked[np.uint64(places[size])] = batch.picked[at]
        places[size] += 1


@inner
def _align(
    output: Output,
    scores: LocalScores,
    batch: PairBatch,
    matches: Matches,
    pairs: Indices,
    top: int,
    start: int,
) -> None:
    """Count up to 64 pairs of the batch that begins at row `top` and at session `start`."""
    zero, lanes, corner = v.zeros8(0), batch.lanes, top * output.width + start
    v.store(zero, lanes, 0)
    for lane in range(len(pairs)):
        lanes[lane] = v.byte(batch.sizes, pairs[lane])
    size = v.byte(lanes, len(pairs) - 1)
    load_matches(matches, batch.lists, pairs, size)
    best = score_matches(matches, v.load(zero, lanes, 0), scores)
    v.store(count_chains(matches, size, best, scores), lanes, 0)
    for lane in range(len(pairs)):
        pair = max(pairs[lane], 0)  # which spares the division its care for signs
        output.planes[0, np.uint64(corner + pair // TILE * output.width + pair % TILE)] = lanes[
            lane
        ]
    too_high = v.lanes_set(v.at_least(best, v.full(zero, HIGHEST_SCORE + 1)))
    while too_high:
        pair, too_high = pairs[v.lowest_set(too_high)], too_high & (too_high - 1)
        output.pending[(start + pair % TILE) // LANES, top + pair // TILE] = True
