"""The recurrence of global alignment, and with it the most matches among the best alignments."""

from math import frexp
from typing import Any, NamedTuple

from dask_seqclust.runtime.jit import inner
from dask_seqclust.sessions.align import vectors as v
from dask_seqclust.sessions.align.group import LANES, MASK, Group, Planes, masks_of, write_counts
from dask_seqclust.sessions.ragged import Codes


class GlobalScores(NamedTuple):
    """What a step on the diagonal gains over the two gaps that it saves.

    Every alignment of two sessions is shifted by the same amount, and no cell is negative.
    """

    match: int
    mismatch: int


@inner
def best_gains(
    zero: Any, above: Any, row: Any, columns: int, profile: Any, at: int, steps: Any
) -> None:
    """The `row` below another, whose place it may take. Gaps are free, and the diagonal gains.

    `profile` holds those gains, or else a group's masks, to choose between the two `steps`.
    """
    diagonal, left, stride = zero, zero, v.lane_count(v.zeros_of(row))
    for column in range(columns):
        v.keep_rolled(zero)
        if steps is None:
            gain = v.load(zero, profile, at + column * stride)
        else:
            gain = v.add(steps[0], v.where(steps[1], profile, at + column * MASK))
        up = v.load(zero, above, column * stride)
        left, diagonal = v.maximum(v.apart(v.maximum(v.add(diagonal, gain), up)), left), up
        v.store(left, row, column * stride)


@inner
def _count(
    zero: Any, session: Codes, group: Group, lanes: int, scores: GlobalScores, out: Planes, at: int
) -> None:
    """A cell holds its score above enough bits for its matches."""
    bits = frexp(float(group.lengths[lanes - 1]))[1]
    step = v.full(zero, scores.mismatch << bits)
    gain = v.full(zero, ((scores.match - scores.mismatch) << bits) + 1)
    cells, width = group.cells, v.lane_count(zero)
    for lane in range(0, lanes, width):
        columns = group.lengths[min(lanes, lane + width) - 1]
        for column in range(columns):
            v.store(zero, cells, column * LANES)
        for page in session:
            first = masks_of(group, page) + lane * MASK // LANES + MASK
            best_gains(zero, cells, cells, columns, group.masks, first, (step, gain))
        last = zero  # of each lane's own last column
        ended = -1
        for count in range(min(width, lanes - lane), 0, -1):
            length = group.lengths[lane + count - 1]
            if length != ended:
                cell = v.load(zero, cells, (length - 1) * LANES) if length else zero
                last, ended = v.first_lanes(cell, count, last), length
        write_counts(v.masked(last, v.full(zero, (1 << bits) - 1)), lanes - lane, out, at + lane)


@inner
def count_global(
    session: Codes, group: Group, lanes: int, scores: GlobalScores, out: Planes, at: int
) -> None:
    """Write the counts against the group's first `lanes` sessions to `out`."""
    columns = max(group.lengths[lanes - 1], 1)
    ceiling = (scores.match * columns + 1) << frexp(float(columns))[1]
    if ceiling <= 1 << 16:
        _count(v.zeros16(0), session, group, lanes, scores, out, at)
    elif ceiling <= 1 << 32:
        _count(v.zeros32(0), session, group, lanes, scores, out, at)
    else:
        _count(v.zeros64(0), session, group, lanes, scores, out, at)
