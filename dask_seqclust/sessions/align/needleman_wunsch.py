"""The most matches among the best global alignments of one session with each of a group."""

from math import frexp
from typing import Any, NamedTuple

from dask_seqclust.sessions.align import vectors as v
from dask_seqclust.sessions.align.group import LANES, Codes, Group, Planes, masks_of, write_counts
from dask_seqclust.sessions.jit import inner


class GlobalScores(NamedTuple):
    """What a step on the diagonal gains over the two gaps that it saves.

    Every alignment of two sessions is shifted by the same amount, and no cell is negative.
    """

    match: int
    mismatch: int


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
            mask_at, diagonal, left = masks_of(group, page) + lane, zero, zero
            for column in range(columns):
                up = v.load(zero, cells, column * LANES)
                mask = v.load_lanes(zero, group.masks, mask_at + (column + 1) * LANES)
                diagonal = v.add(v.add(diagonal, step), v.masked(gain, mask))
                left, diagonal = v.maximum(v.maximum(diagonal, up), left), up
                v.store(left, cells, column * LANES)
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
