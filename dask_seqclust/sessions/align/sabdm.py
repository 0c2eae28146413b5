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
    Group,
    Planes,
    masks_of,
    write_counts,
)
from dask_seqclust.sessions.ragged import Codes


class LocalScores(NamedTuple):
    """The reward for a match, and penalties as positive numbers."""

    match: int
    mismatch: int
    gap: int
    border: int  # for each step along the border


class _Moves(NamedTuple):
    """The scores in every lane. The last two are for pass 2."""

    gain: Any  # of a match, over the mismatch that every step on the diagonal then pays
    mismatch: Any
    gap: Any
    alive: Any  # the least value whose score is above 0
    at_best: Any  # the least value whose score is the lane's best


class _Pairs(NamedTuple):
    """One session, from its `first_row` on, against the first `lanes` sessions of a group."""

    session: Codes
    first_row: int
    group: Group
    lanes: int
    scores: LocalScores


class _Row(NamedTuple):
    columns: int
    masks: int  # where its page's slot starts
    next_masks: int
    first_gain: Any  # lanes have no negative numbers, so a match that leaves the border gains less


@inner
def _from_above(diagonal: Any, up: Any, steps: _Moves, same_penalty: Any) -> Any:
    """The better of two moves. A penalty that all three moves share is left for `_from_left`."""
    if same_penalty is None:
        diagonal, up = v.less_to_zero(diagonal, steps.mismatch), v.less_to_zero(up, steps.gap)
    return v.maximum(diagonal, up)


@inner
def _from_left(above: Any, left: Any, steps: _Moves, same_penalty: Any) -> Any:
    if same_penalty is None:
        return v.maximum(above, v.less_to_zero(left, steps.gap))
    return v.less_to_zero(v.maximum(above, left), steps.gap)


@inner
def _fill_row(
    result: Any, group: Group, row: _Row, steps: _Moves, same_penalty: Any, radix: Any, fade: Any
) -> Any:
    """Replace the row in `group.cells` by the next. The top row's gain has a `fade` a column.

    Each cell must wait for its left neighbour, so all else is worked out a column ahead.
    """
    cells, masks, gain = group.cells, group.masks, steps.gain
    stride = LANES if radix is None else 2 * LANES
    cell = chained = zero = v.full(result, 0)
    diagonal = v.masked(row.first_gain, v.load_lanes(zero, masks, row.masks + LANES))
    up = v.load(zero, cells, 0) if fade is None else zero
    above = _from_above(diagonal, up, steps, same_penalty)
    for column in range(row.columns):
        v.keep_rolled(zero)
        at, cell = column * stride, _from_left(above, cell, steps, same_penalty)
        if radix is None:
            result = v.maximum(result, cell)
            v.store(cell, cells, at)
            v.prefetch(masks, row.next_masks + LANES + at)  # a rare page's have left the cache
        else:
            if fade is None:
                chained = v.maximum(chained, v.load(zero, cells, at + LANES))
            # The next cell needs no fresh start from this one, as a gap scores nothing.
            v.store(v.replace_below(cell, steps.alive, chained), cells, at)
            result = chained = v.maximum(chained, v.less_to_zero(cell, steps.at_best))
            v.store(chained, cells, at + LANES)
        if fade is not None:
            gain = v.less_to_zero(gain, fade)
        matches = v.load_lanes(zero, masks, row.masks + (column + 2) * LANES)
        diagonal = v.add(up, v.masked(gain, matches))
        up = v.load(zero, cells, at + stride) if fade is None else zero
        above = _from_above(diagonal, up, steps, same_penalty)
    return result


@inner
def _align(zero: Any, pairs: _Pairs, lane: int, same_penalty: Any, radix: Any) -> Any:
    """One vector of lanes, from `lane` on: `best` if `radix` is None, and otherwise the counts."""
    session, first_row, group, lanes, scores = pairs
    columns = group.lengths[min(lanes, lane + v.lane_count(zero)) - 1]
    unit, tally, alive, at_best = 1, 0, zero, zero
    if radix is not None:
        unit, tally, alive = radix, 1, v.full(zero, radix)
        best = v.maximum(v.load_lanes(zero, group.best, lane), v.full(zero, 1))
        at_best = v.multiply(best, alive)
    reward, border = (scores.match + scores.mismatch) * unit + tally, scores.border * unit
    mismatch, gap = v.full(zero, scores.mismatch * unit), v.full(zero, scores.gap * unit)
    steps = _Moves(v.full(zero, reward), mismatch, gap, alive, at_best)

    gain, last = v.full(zero, max(0, reward - first_row * border)), len(session) - 1
    place = masks_of(group, v.element(session, first_row)) + lane
    fade = v.full(zero, 0 if first_row else border)
    row = _Row(columns, place, place, gain)
    result = _fill_row(zero, group, row, steps, same_penalty, radix, fade)
    for at in range(first_row + 1, len(session)):
        gain = v.less_to_zero(gain, v.full(zero, border))
        place = masks_of(group, v.element(session, at)) + lane
        following = v.element(group.places, v.element(session, min(at + 1, last)))
        row = _Row(columns, place, following, gain)
        result = _fill_row(result, group, row, steps, same_penalty, radix, None)
    return result


@inner
def _count(zero: Any, pairs: _Pairs, same_penalty: Any, radix: int, out: Planes, at: int) -> None:
    for lane in range(0, pairs.lanes, v.lane_count(zero)):
        counts = _align(zero, pairs, lane, same_penalty, radix)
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
        shared = v.add_to_ceiling(shared, v.masked(one, v.load(narrow, group.masks, place)))
        first = min(first, len(session) if place == ABSENT else row)
        stop = stop if place == ABSENT else row + 1
    if stop == 0:
        return
    pairs, columns = _Pairs(session[:stop], first, group, lanes, scores), group.lengths[lanes - 1]

    # A cell gains at most `headroom` on its neighbour, so a lane that wrapped around has held a
    # score within `headroom` of its ceiling, and `best` shows it.
    headroom = scores.match + max(scores.mismatch, scores.gap)
    best = _align(narrow, pairs, 0, same, None)
    highest, most_shared = v.largest(best), v.largest(shared)
    if most_shared == 1 and headroom <= 0xFF:  # usual on a site of many pages
        write_counts(v.minimum(best, one), lanes, out, at)
        return
    v.store_lanes(best, group.best, 0)
    if highest + headroom > 0xFF:
        wide, highest = v.zeros32(0), 0
        for lane in range(0, lanes, v.lane_count(wide)):
            scored = _align(wide, pairs, lane, same, None)
            v.store_lanes(scored, group.best, lane)
            highest = max(highest, v.largest(scored))

    # A count uses each column once, and each row whose page the lane holds once.
    radix = 1 + (columns if most_shared == 0xFF else min(columns, most_shared))
    ceiling = (max(highest, scores.match) + max(scores.mismatch, scores.gap) + 1) * radix
    if ceiling <= 1 << 8:  # wider lanes spare their top bit, for `replace_below`
        _count(narrow, pairs, same, radix, out, at)
    elif ceiling <= 1 << 15:
        _count(v.zeros16(0), pairs, same, radix, out, at)
    elif ceiling <= 1 << 31:
        _count(v.zeros32(0), pairs, same, radix, out, at)
    else:
        _count(v.zeros64(0), pairs, same, radix, out, at)
