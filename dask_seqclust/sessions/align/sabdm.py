"""SABDM's count for one session against a group, in two passes and linear memory.

Pass 1 finds each lane's highest score, `best`. Pass 2 carries `score * radix + count` in each
cell, so that one comparison prefers the higher score and then the higher count. Beside it runs
`chained`: the largest count of a chain of best alignments that ends above and to the left. A
cell whose score is not above 0 starts afresh from there, and the last `chained` is the answer.

Each pass takes the narrowest lanes that its values are known to fit.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.align import vectors as v
from dask_seqclust.sessions.align.group import ABSENT, LANES, Group, masks_of, write_counts
from dask_seqclust.sessions.jit import inner

Codes = NDArray[np.int32]


class LocalScores(NamedTuple):
    """The reward for a match, and penalties as positive numbers."""

    match: int
    mismatch: int
    gap: int
    border: int  # for each step along the border


@inner
def _best_move(diagonal: Any, side: Any, mismatch: Any, gap: Any, same_penalty: Any) -> Any:
    """`diagonal` has already gained `match + mismatch` where the pages match."""
    if same_penalty is None:
        return v.maximum(v.less_to_zero(diagonal, mismatch), v.less_to_zero(side, gap))
    return v.less_to_zero(v.maximum(diagonal, side), gap)


@inner
def _align(
    zero: Any,
    session: Codes,
    first_row: int,
    group: Group,
    lane: int,
    columns: int,
    scores: LocalScores,
    same_penalty: Any,
    radix: Any,
) -> Any:
    """One vector of lanes, from `lane` on: `best` if `radix` is None, and otherwise the counts."""
    unit, tally, stride = 1, 0, LANES
    if radix is not None:
        unit, tally, stride = radix, 1, 2 * LANES
        alive = v.full(zero, unit)
        best = v.maximum(v.load_lanes(zero, group.best, lane), v.full(zero, 1))
        at_best = v.multiply(best, alive)
    mismatch, gap = v.full(zero, scores.mismatch * unit), v.full(zero, scores.gap * unit)
    border = v.full(zero, scores.border * unit)
    reward = (scores.match + scores.mismatch) * unit + tally
    full_gain = v.full(zero, reward)
    cells, masks, result = group.cells, group.masks, zero
    for at in range(0, columns * stride, LANES):
        v.store(zero, cells, at)
        v.keep_rolled(zero)

    for row in range(first_row, len(session)):
        mask_at = masks_of(group, session[row]) + lane
        # Lanes have no negative numbers. A match that leaves the border gains less instead.
        gain = v.full(zero, max(0, reward - row * scores.border * unit))
        diagonal = left = chained = zero
        for column in range(columns):
            v.keep_rolled(zero)
            at, mask_at = column * stride, mask_at + LANES
            up = v.load(zero, cells, at)
            diagonal = v.add(diagonal, v.masked(gain, v.load_lanes(zero, masks, mask_at)))
            left = _best_move(diagonal, v.maximum(up, left), mismatch, gap, same_penalty)
            if radix is None:
                result = v.maximum(result, left)
            else:
                before = v.maximum(chained, v.load(zero, cells, at + LANES))
                result = chained = v.maximum(before, v.less_to_zero(left, at_best))
                left = v.replace_below(left, alive, before)
                v.store(chained, cells, at + LANES)
            v.store(left, cells, at)
            diagonal = up
            gain = v.less_to_zero(gain, border) if row == 0 else full_gain
    return result


@inner
def _count(
    zero: Any,
    session: Codes,
    first_row: int,
    group: Group,
    lanes: int,
    scores: LocalScores,
    same_penalty: Any,
    radix: int,
    out: NDArray[np.uint8],
    at: int,
) -> None:
    for lane in range(0, lanes, v.lane_count(zero)):
        columns = group.lengths[min(lanes, lane + v.lane_count(zero)) - 1]
        counts = _align(zero, session, first_row, group, lane, columns, scores, same_penalty, radix)
        write_counts(counts, lanes - lane, out, at + lane)


@inner
def count_sabdm(
    session: Codes,
    group: Group,
    lanes: int,
    scores: LocalScores,
    same_penalty: Any,
    out: NDArray[np.uint8],
    at: int,
) -> None:
    """Write the counts against the group's first `lanes` sessions to `out`, which holds zeros."""
    # Rows before the first page that any lane holds, or after the last, change nothing.
    narrow, first, stop = v.zeros8(0), len(session), 0
    shared, one = narrow, v.full(narrow, 1)
    for row in range(len(session)):
        place = masks_of(group, session[row])
        shared = v.add_to_ceiling(shared, v.masked(one, v.load(narrow, group.masks, place)))
        first = min(first, len(session) if place == ABSENT else row)
        stop = stop if place == ABSENT else row + 1
    if stop == 0:
        return
    session, columns = session[:stop], group.lengths[lanes - 1]

    # A cell gains at most `headroom` on its neighbour, so a lane that wrapped around has held a
    # score within `headroom` of its ceiling, and `best` shows it.
    headroom = scores.match + max(scores.mismatch, scores.gap)
    best = _align(narrow, session, first, group, 0, columns, scores, same_penalty, None)
    v.store_lanes(best, group.best, 0)
    highest = v.largest(best)
    if highest + headroom > 0xFF:
        wide, highest = v.zeros32(0), 0
        for lane in range(0, lanes, v.lane_count(wide)):
            width = group.lengths[min(lanes, lane + v.lane_count(wide)) - 1]
            scored = _align(wide, session, first, group, lane, width, scores, same_penalty, None)
            v.store_lanes(scored, group.best, lane)
            highest = max(highest, v.largest(scored))

    # A count uses each column once, and each row whose page the lane holds once.
    most_shared = v.largest(shared)
    radix = 1 + (columns if most_shared == 0xFF else min(columns, most_shared))
    ceiling = (max(highest, scores.match) + max(scores.mismatch, scores.gap) + 1) * radix
    if ceiling <= 1 << 8:
        _count(narrow, session, first, group, lanes, scores, same_penalty, radix, out, at)
    elif ceiling <= 1 << 16:
        _count(v.zeros16(0), session, first, group, lanes, scores, same_penalty, radix, out, at)
    elif ceiling <= 1 << 32:
        _count(v.zeros32(0), session, first, group, lanes, scores, same_penalty, radix, out, at)
    else:
        _count(v.zeros64(0), session, first, group, lanes, scores, same_penalty, radix, out, at)
