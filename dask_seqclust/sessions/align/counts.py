"""Matrices of counts, and the distances that follow from them.

Every measure gives a pair a whole number no larger than its shorter session. That is what is
stored and moved: it is a quarter or an eighth the size of a distance.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.align.vectors import transpose_16_by_16
from dask_seqclust.sessions.jit import inner, kernel

Counts = NDArray[Any]  # uint8, or uint32 where both sessions can be over 255 pages long
Distances = NDArray[np.float32]
Space = NDArray[np.uint8]


class Table(NamedTuple):
    """Counts, with what it takes to read them as distances."""

    counts: Counts
    lengths: Distances
    column_lengths: Distances
    normalised: bool

    @classmethod
    def of(cls, counts: Counts, lengths: Any, column_lengths: Any, normalised: bool) -> "Table":
        return cls(
            counts, lengths.astype(np.float32), column_lengths.astype(np.float32), normalised
        )

    def distances(self) -> Distances:
        out = np.empty(self.counts.shape, np.float32)
        _fill_distances(*self, out)
        return out

    def columns(self, columns: Any) -> "Table":
        counts = self.counts.take(columns, axis=1)
        return Table(counts, self.lengths, self.column_lengths[columns], self.normalised)

    def among(self, sessions: Any) -> "Table":
        """Some rows of a square table, and the same columns."""
        rows = self._replace(counts=self.counts[sessions], lengths=self.lengths[sessions])
        return rows.columns(sessions)


def shaped(shape: tuple[int, ...], dtype: Any, space: Space | None) -> Counts:
    """An empty array. In a hot loop, fresh memory costs more than filling it, so pass `space`."""
    return np.ndarray(shape, dtype, space)


def transposed(counts: Counts, space: Space | None = None) -> Counts:
    """A contiguous transpose. NumPy's takes longer than aligning the sessions did."""
    out = shaped(counts.shape[::-1], counts.dtype, space)
    if counts.dtype == np.uint8 and min(counts.shape) >= 16:
        _transpose(counts, out)
    else:
        out[:] = counts.T
    return out


@kernel("out")
def _transpose(counts: Counts, out: Counts) -> None:
    height, width = counts.shape
    for band in range(0, height, 64):
        for left in range(0, width, 16):
            for top in range(band, min(band + 64, height), 16):
                # The last squares overlap their neighbours, rather than run over the edge.
                row, column = min(top, height - 16), min(left, width - 16)
                at, to = row * width + column, column * height + row
                transpose_16_by_16(counts, at, width, out, to, height)


@inner
def distance_of(count: int, length: np.float32, other: np.float32, normalised: bool) -> np.float32:
    """Whole numbers are divided once, so equal fractions stay equal."""
    shared, longer = np.float32(count), other if other > length else length
    if normalised:
        return (longer - shared) / (longer if longer > 1 else np.float32(1))
    return length + other - shared - shared


@inner
def row_distances(
    counts: Counts, length: np.float32, lengths: Distances, normalised: bool, out: Distances
) -> None:
    for at in range(len(counts)):
        out[at] = distance_of(counts[at], length, lengths[at], normalised)


@kernel("out")
def _fill_distances(
    counts: Counts, lengths: Distances, column_lengths: Distances, normalised: bool, out: Distances
) -> None:
    for row in range(len(counts)):
        row_distances(counts[row], lengths[row], column_lengths, normalised, out[row])
