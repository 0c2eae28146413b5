"""SABDM's two passes over lists of matches, with a pair in each lane.

A mismatch and a gap both cost 1 here. So between two matches an alignment loses the larger of the
numbers of rows and of columns that lie between them. Columns are below 128, so for a match that is
not to the left the latter wraps around to over `HIGHEST_SCORE`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import inner
from dask_seqclust.sessions.align import vectors as v
from dask_seqclust.sessions.align.group import LANES, aligned_bytes
from dask_seqclust.sessions.align.sabdm import LocalScores
from dask_seqclust.sessions.align.sparse.index import FULL, LIST_BYTES, Bytes
from dask_seqclust.sessions.ragged import Indices

HIGHEST_SCORE = 127
_MATCH = 2 * LANES  # the bytes that a match takes in each of the arrays of vectors
_BETWEEN_TESTS = 4 * _MATCH  # a test of what is out of reach costs a mispredicted branch


class Matches(NamedTuple):
    """For each match: two vectors in each of three arrays, and a position in those."""

    cells: Bytes  # its column, and its row
    scores: Bytes  # the highest of the alignments that end with it, and that score before it
    counts: Bytes  # of the longest chain that ends with it, and the same or 0 if it is no best end
    oldest: NDArray[np.int32]  # the first match from which an alignment may reach it


def empty_matches() -> Matches:
    cells, scores, counts = aligned_bytes(3 * (FULL + 1) * _MATCH).reshape(3, -1)
    return Matches(cells, scores, counts, np.empty(FULL, np.int32))


@inner
def load_matches(matches: Matches, lists: Bytes, pairs: Indices, size: int) -> None:
    """Turn the first `size` matches of 64 of the lists into vectors."""
    for left in range(0, 2 * size, 16):
        for lane in range(0, LANES, 16):
            to = left * LANES + lane
            v.transpose_16_by_16(lists, pairs[lane:], LIST_BYTES, left, matches.cells, to, LANES)


@inner
def _two(vectors: Bytes, at: int) -> tuple[Any, Any]:
    return v.load(v.zeros8(0), vectors, at), v.load(v.zeros8(0), vectors, at + LANES)


@inner
def _store_two(first: Any, second: Any, vectors: Bytes, at: int) -> None:
    v.store(first, vectors, at)
    v.store(second, vectors, at + LANES)


@inner
def _loss(matches: Matches, earlier: int, left: Any, above: Any) -> Any:
    """On the way from an earlier match to the cell in column `left` and row `above`."""
    column, row = _two(matches.cells, earlier)
    return v.maximum(v.subtract(left, column), v.less_to_zero(above, row))


@inner
def _reaches(matches: Matches, earlier: int, row: Any) -> bool:
    """Whether in any lane an alignment may last from an earlier match to this row."""
    last = v.add_to_ceiling(_two(matches.cells, earlier)[1], _two(matches.scores, earlier)[0])
    return bool(v.lanes_set(v.at_least(last, row)))


@inner
def score_matches(matches: Matches, sizes: Any, scores: LocalScores) -> Any:
    """Pass 1: each lane's highest score. What lies past a lane's size scores nothing."""
    zero = v.zeros8(0)
    one = v.full(zero, scores.gap)  # LLVM would take a constant apart, in the inner loop
    best, oldest = zero, 0
    for at in range(0, v.largest(sizes) * _MATCH, _MATCH):
        unused, sizes = v.equal(sizes, zero), v.less_to_zero(sizes, one)
        column, row = _two(matches.cells, at)
        if at % _BETWEEN_TESTS == 0:
            while oldest < at and not _reaches(matches, oldest, v.maximum(row, unused)):
                oldest += _MATCH
        left, above, carried = v.subtract(column, one), v.subtract(row, one), zero
        for earlier in range(oldest, at, _MATCH):
            v.keep_rolled(zero)
            loss = _loss(matches, earlier, left, above)
            carried = v.maximum(carried, v.less_to_zero(_two(matches.scores, earlier)[0], loss))
        on_border = v.masked(v.equal(v.minimum(column, row), zero), v.full(zero, -scores.border))
        gain = v.less_to_zero(v.full(zero, scores.match), v.masked(v.add(column, row), on_border))
        score = v.less_to_zero(v.add_to_ceiling(carried, gain), unused)
        _store_two(score, carried, matches.scores, at)
        matches.oldest[at // _MATCH], best = oldest, v.maximum(best, score)
    return best


@inner
def count_chains(matches: Matches, size: int, best: Any, scores: LocalScores) -> Any:
    """Pass 2: a match continues an alignment, or follows a best one above and to its left."""
    zero = v.zeros8(0)
    one = v.full(zero, scores.gap)
    best, longest = v.maximum(best, one), zero
    for at in range(0, size * _MATCH, _MATCH):
        (column, row), (score, carried) = _two(matches.cells, at), _two(matches.scores, at)
        count, fresh, oldest = zero, v.equal(carried, zero), matches.oldest[at // _MATCH]
        for earlier in range(0, oldest, _MATCH):
            v.keep_rolled(zero)
            before = v.below(_two(matches.cells, earlier)[0], column)
            count = v.maximum(count, v.masked(_two(matches.counts, earlier)[1], before))
        # One test serves both cases. A fresh start wants the best score, and of the loss it heeds
        # only the bit that says "not to the left".
        left, above = v.subtract(column, one), v.less_to_zero(v.subtract(row, one), fresh)
        heeded = v.subtract(v.full(zero, 0xFF), v.masked(v.full(zero, HIGHEST_SCORE), fresh))
        count, wanted = v.masked(count, fresh), v.maximum(carried, v.masked(best, fresh))
        for earlier in range(oldest, at, _MATCH):
            v.keep_rolled(zero)
            loss = v.masked(_loss(matches, earlier, left, above), heeded)
            leads = v.equal(v.less_to_zero(_two(matches.scores, earlier)[0], loss), wanted)
            count = v.maximum(count, v.masked(_two(matches.counts, earlier)[0], leads))
        count = v.add(count, one)
        ended = v.masked(count, v.equal(score, best))
        _store_two(count, ended, matches.counts, at)
        longest = v.maximum(longest, ended)
    return longest
