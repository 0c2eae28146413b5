"""Aligns every session of one set with every session of another, 64 pairs at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dask_seqclust.runtime.jit import kernel
from dask_seqclust.sessions.align.counts import Counts, mirrored, transposed
from dask_seqclust.sessions.align.group import LANES, Group, empty_group, fill_group
from dask_seqclust.sessions.align.job import Job, Output
from dask_seqclust.sessions.align.needleman_wunsch import GlobalScores, count_global
from dask_seqclust.sessions.align.sabdm import LocalScores, count_sabdm
from dask_seqclust.sessions.align.sparse.batches import settle_sparse
from dask_seqclust.sessions.ragged import Indices, Ragged

AlignmentScores = LocalScores | GlobalScores
_CLEAR_GAIN = 1.3
_SETTING_UP = 32  # a group takes as long to lay out as so many rows do to fill


def aligned_counts(a: Ragged, b: Ragged, scores: AlignmentScores) -> Counts:
    """The count of each pair. Both sets are sorted by length. If `b is a`, half is computed.

    As a rule the shorter session of a pair takes the lane. A very long session then never makes
    63 short ones wait, and the working row stays in the fastest cache. But a few medoids would
    leave most lanes empty, so all the lanes go to one side where that saves much.
    """
    if b is a:
        counts = mirrored(_with_first(a, a, np.arange(len(a)), scores))
        np.fill_diagonal(counts, a.lengths)
        return counts
    a_reach, b_reach = min(_sharings(a, b), key=lambda shares: shares[0])[1:]
    counts = _with_first(a, b, a_reach, scores)
    if longer := int(np.count_nonzero(b_reach)):
        start = len(b) - longer
        rest = transposed(_with_first(b.slice(start, len(b)), a, b_reach[start:], scores))
        counts[:, start:] |= rest
    return counts


def _sharings(a: Ragged, b: Ragged) -> Iterator[tuple[float, Indices, Indices]]:
    """Ways to share the lanes out: the work, and how many of the other side each row takes."""
    x, y = a.lengths, b.lengths
    for handicap, a_reach, b_reach in (
        (1, np.searchsorted(y, x, "right"), np.searchsorted(x, y, "left")),
        (_CLEAR_GAIN, np.full_like(x, len(y)), np.zeros_like(y)),
        (_CLEAR_GAIN, np.zeros_like(x), np.full_like(y, len(x))),
    ):
        yield handicap * (_work(x, y, a_reach) + _work(y, x, b_reach)), a_reach, b_reach


def _work(rows: Indices, lanes: Indices, reach: Indices) -> float:
    """The vectors of cells that `_with_first` fills, given the sessions' lengths."""
    columns = np.append(0, lanes[LANES - 1 :: LANES].cumsum())[reach // LANES]
    columns += np.append(0, lanes)[reach] * (reach % LANES > 0)
    return float(rows @ columns + _SETTING_UP * columns.max(initial=0))


def _with_first(rows: Ragged, lanes: Ragged, reach: Indices, scores: AlignmentScores) -> Counts:
    """The counts of each row with the first `reach[row]` lanes, and zeros for the others."""
    longest = int(min(rows.lengths.max(initial=0), lanes.lengths.max(initial=0)))
    planes = np.min_scalar_type(longest).itemsize
    # Vectors are written whole, so the last may run over the end.
    out = np.zeros((planes, len(rows) * len(lanes) + LANES), np.uint8)
    used = int(reach.max(initial=0))
    page_count = int(max(rows.codes.max(initial=0), lanes.codes.max(initial=0))) + 1
    local = scores if isinstance(scores, LocalScores) else None
    job = Job(rows.codes, rows.offsets, reach, lanes.codes, lanes.offsets[: used + 1])
    output = Output(out, len(lanes), pending=np.arange(0, used, LANES)[:, None] < reach)
    if local:
        settle_sparse(job, output, local, page_count)
    group = empty_group(int(lanes.lengths[:used].max(initial=0)), page_count)
    same = (local and local.mismatch == local.gap) or None
    align_groups(job, output, group, local, same, None if local else scores)
    counts: Any = out[0, :-LANES]
    for plane in range(1, planes):
        counts = counts | out[plane, :-LANES].astype(np.uint32) << 8 * plane
    return counts.reshape(len(rows), len(lanes))  # type: ignore[no-any-return]


@kernel("output", "group")
def align_groups(
    job: Job,
    output: Output,
    group: Group,
    local: LocalScores | None,
    same: bool | None,
    whole: GlobalScores | None,
) -> None:
    """Numba drops the branches on an argument that is None, and compiles only what is used."""
    for start in range(0, len(job.lane_offsets) - 1, LANES):
        filled = False
        for row in range(len(job.reach)):
            if not output.pending[start // LANES, row]:
                continue
            if not filled:
                fill_group(group, job.lane_codes, job.lane_offsets[start:])
                filled = True
            session = job.codes[job.offsets[row] : job.offsets[row + 1]]
            lanes, at = min(job.reach[row] - start, LANES), row * output.width + start
            if local is not None:
                count_sabdm(session, group, lanes, local, same, output.planes, at)
            if whole is not None:
                count_global(session, group, lanes, whole, output.planes, at)
