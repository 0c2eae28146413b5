"""Aligns every session of one set with every session of another, 64 pairs at a time."""

from typing import Any

import numpy as np

from dask_seqclust.runtime.jit import kernel
from dask_seqclust.sessions.align.counts import Counts, transposed
from dask_seqclust.sessions.align.group import LANES, Group, Planes, empty_group, fill_group
from dask_seqclust.sessions.align.needleman_wunsch import GlobalScores, count_global
from dask_seqclust.sessions.align.sabdm import LocalScores, count_sabdm
from dask_seqclust.sessions.ragged import Codes, Indices, Ragged

AlignmentScores = LocalScores | GlobalScores


def aligned_counts(a: Ragged, b: Ragged, scores: AlignmentScores) -> Counts:
    """The count of each pair. Both sets are sorted by length. If `b is a`, half is computed.

    The shorter session of a pair takes the lane. A very long session then never makes 63 short
    ones wait, and the working row stays in the fastest cache.
    """
    if b is a:
        below = _with_shorter(a, a, np.arange(len(a)), scores)
        counts: Counts = np.maximum(below, transposed(below))
        np.fill_diagonal(counts, a.lengths)
        return counts
    counts = _with_shorter(a, b, np.searchsorted(b.lengths, a.lengths, "right"), scores)
    reach = np.searchsorted(a.lengths, b.lengths, "left")
    if longer := np.count_nonzero(reach):
        start = len(b) - int(longer)
        rest = transposed(_with_shorter(b.slice(start, len(b)), a, reach[start:], scores))
        counts[:, start:] |= rest
    return counts


def _with_shorter(rows: Ragged, lanes: Ragged, reach: Indices, scores: AlignmentScores) -> Counts:
    """The counts of each row with the first `reach[row]` lanes, and zeros for the others."""
    longest = int(min(rows.lengths.max(initial=0), lanes.lengths.max(initial=0)))
    planes = np.min_scalar_type(longest).itemsize
    # Vectors are written whole, so the last may run over the end.
    out = np.zeros((planes, len(rows) * len(lanes) + LANES), np.uint8)
    used = int(reach.max(initial=0))
    page_count = int(max(rows.codes.max(initial=0), lanes.codes.max(initial=0))) + 1
    local = scores if isinstance(scores, LocalScores) else None
    align_groups(
        *(rows.codes, rows.offsets, reach, lanes.codes, lanes.offsets[: used + 1], len(lanes)),
        empty_group(int(lanes.lengths[:used].max(initial=0)), page_count),
        local,
        (local and local.mismatch == local.gap) or None,
        None if local else scores,
        out,
    )
    counts: Any = out[0, :-LANES]
    for plane in range(1, planes):
        counts = counts | out[plane, :-LANES].astype(np.uint32) << 8 * plane
    return counts.reshape(len(rows), len(lanes))  # type: ignore[no-any-return]


@kernel("group", "out")
def align_groups(
    codes: Codes,
    offsets: Indices,
    reach: Indices,
    lane_codes: Codes,
    lane_offsets: Indices,
    width: int,
    group: Group,
    local: LocalScores | None,
    same_penalty: bool | None,
    whole: GlobalScores | None,
    out: Planes,
) -> None:
    """Numba drops the branches on an argument that is None, and compiles only what is used."""
    for start in range(0, len(lane_offsets) - 1, LANES):
        fill_group(group, lane_codes, lane_offsets[start:])
        for row in range(len(reach)):
            lanes = min(reach[row] - start, LANES)
            if lanes > 0:
                session, at = codes[offsets[row] : offsets[row + 1]], row * width + start
                if local is not None:
                    count_sabdm(session, group, lanes, local, same_penalty, out, at)
                if whole is not None:
                    count_global(session, group, lanes, whole, out, at)
