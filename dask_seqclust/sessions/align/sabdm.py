"""SABDM's count for one session against a group, in two passes and linear memory.

Pass 1 finds each lane's highest score, `best`. Pass 2 carries `score * radix + count` in each
cell, so that one comparison prefers the higher score and then the higher count. Beside it runs
`chained`: the largest count of a chain of best alignments that ends above and to the left. A
cell whose score is not above 0 starts afresh from there, and the last `chained` is the answer.

Each pass takes the narrowest lanes that its values are known to fit.
"""

from typing import Any, NamedTuple

from dask_seqclust.runtime.jit import inner
from dask_seqclust.sessions.align import vectors as v
from dask_seqclust.sessions.align.group import (
    ABSENT,
    LANES,
    MASK,
    Group,
    Planes,
    masks_of,
    masks_of_two,
    write_counts,
)
from dask_seqclust.sessions.align.local_rows import Moves, PageRow, decay, fill_rows
from dask_seqclust.sessions.align.radix import Bounds, bounds_of, radix_for
from dask_seqclust.sessions.ragged import Codes


class LocalScores(NamedTuple):
    """The reward for a match, and penalties as positive numbers."""

    match: int
    mismatch: int
    gap: int
    border: int  # for each step along the border


class _Pairs(NamedTuple):
    """One session, from its `first_row` on, against the first `lanes` sessions of a group."""

    session: Codes
    first_row: int
    group: Group
    lanes: int
    scores: LocalScores


@inner
def _align(zero: Any, pairs: _Pairs, lane: int, same: Any, bounds: Any) -> Any:
    """One vector of lanes, from `lane` on: `best` if `bounds` is None, and otherwise the counts."""
    session, first_row, group, lanes, scores = pairs
    columns, one = group.lengths[min(lanes, lane + v.lane_count(zero)) - 1], v.full(zero, 1)
    radix, matched, at_best = one, zero, zero
    if bounds is not None:
        best = v.maximum(v.load_lanes(zero, group.best, lane), one)
        radix, matched = radix_for(best, bounds), one
        at_best = v.multiply(best, radix)
    reward, fall = scores.match + scores.mismatch, v.times(radix, scores.border)
    mismatch, gap = v.times(radix, scores.mismatch), v.times(radix, scores.gap)
    steps = Moves(v.add(v.times(radix, reward), matched), mismatch, gap, at_best)

    gain = v.add(v.times(radix, max(0, reward - first_row * scores.border)), matched)
    part = lane * MASK // LANES
    top = PageRow(masks_of(group, v.element(session, first_row)) + part, gain)
    fade, at = zero if first_row else fall, first_row + 1
    result = fill_rows(zero, group, columns, top, None, steps, same, bounds, fade)
    while at < len(session):
        above, below = masks_of_two(group, session, at)
        gain, at = v.less_to_zero(gain, fall), at + 1
        upper, found = PageRow(above + part, gain), zero
        if above == ABSENT:
            decay(zero, group.cells, columns, steps, same, bounds)
        else:
            gain, at = v.less_to_zero(gain, fall), at + 1
            lower = PageRow(below + part, gain)
            found = fill_rows(zero, group, columns, upper, lower, steps, same, bounds, None)
        result = v.maximum(result, found)
    return v.less_to_zero(result, at_best)


@inner
def _count(zero: Any, pairs: _Pairs, same: Any, bounds: Bounds, out: Planes, at: int) -> None:
    for lane in range(0, pairs.lanes, v.lane_count(zero)):
        counts = _align(zero, pairs, lane, same, bounds)
        write_counts(counts, pairs.lanes - lane, out, at + lane)


@inner
def count_sabdm(
    session: Codes, group: Group, lanes: int, scores: LocalScores, same: Any, out: Planes, at: int
) -> None:
    """Write the counts against the group's first `lanes` sessions to `out`, which holds zeros."""
    # Rows before the first page that any lane holds, or after the last, change nothing.
    narrow, first, stop = v.zeros8(0), len(session), 0
    shared, one = narrow, v.full(narrow, 1)
    for row in range(len(session)):
        place = masks_of(group, v.element(session, row))
        shared = v.add_to_ceiling(shared, v.where(one, group.masks, place))
        first = min(first, len(session) if place == ABSENT else row)
        stop = stop if place == ABSENT else row + 1
    if stop == 0:
        return
    pairs, columns = _Pairs(session[:stop], first, group, lanes, scores), group.lengths[lanes - 1]

    # A cell gains at most `headroom` on its neighbour, so a lane that wrapped around has held a
    # score within `headroom` of its ceiling, and `best` shows it.
    penalty = max(scores.mismatch, scores.gap)
    headroom = scores.match + penalty
    best = _align(narrow, pairs, 0, same, None)
    highest, most_shared = v.largest(best), v.largest(shared)
    if most_shared == 1 and headroom <= 0xFF:  # usual on a site of many pages
        write_counts(v.minimum(best, one), lanes, out, at)
        return
    v.store_lanes(best, group.best, 0)
    if highest + headroom > 0xFF:
        wide, highest = v.register32(0), 0
        for lane in range(0, lanes, v.lane_count(wide)):
            scored = _align(wide, pairs, lane, same, None)
            v.store_lanes(scored, group.best, lane)
            highest = max(highest, v.largest(scored))

    # A count uses each column once, and each row whose page the lane holds once.
    most = columns if most_shared == 0xFF else min(columns, most_shared)
    bounds = bounds_of(highest, most, columns, scores.match, penalty)
    if bounds.ceiling < 1 << 8:  # wider lanes spare their top bit, for `replace_below`
        _count(v.register8(0), pairs, same, bounds, out, at)
    elif bounds.ceiling < 1 << 15:
        _count(v.register16(0), pairs, same, bounds, out, at)
    elif bounds.ceiling < 1 << 31:
        _count(v.register32(0), pairs, same, bounds, out, at)
    else:
        _count(v.register64(0), pairs, same, bounds, out, at)
