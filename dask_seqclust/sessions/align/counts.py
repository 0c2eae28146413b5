"""Matrices of counts, and the distances that follow from them.

Most measures give a pair a whole number no larger than its shorter session, which is a quarter or
an eighth the size of a distance. One with real costs stores the distance in the count's place.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import inner, kernel
from dask_seqclust.sessions.align.vectors import transpose_16_by_16
from dask_seqclust.sessions.ragged import Indices, Ragged

Counts = NDArray[Any]  # uint8, or uint32 where both sessions can be over 255 pages long; or float32
Distances = NDArray[np.float32]
Space = NDArray[np.uint8]  # to reuse in a hot loop, where fresh memory costs more than filling it


class Conversion(IntEnum):
    """How what a measure stores turns into a distance."""

    SHARE = 0  # (longer length - count) / longer length
    REST = 1  # m + n - 2 * count
    NONE = 2  # it is the distance, as a float32


class Table(NamedTuple):
    """Counts, with what it takes to read them as distances."""

    counts: Counts
    lengths: Distances
    column_lengths: Distances
    conversion: int

    @classmethod
    def of(cls, counts: Counts, lengths: Any, column_lengths: Any, conversion: int) -> "Table":
        lengths, column_lengths = lengths.astype(np.float32), column_lengths.astype(np.float32)
        return cls(counts, lengths, column_lengths, int(conversion))  # Numba is slow to type enums

    def distances(self) -> Distances:
        out = np.empty(self.counts.shape, np.float32)
        _fill_distances(self, out)
        return out

    def columns(self, columns: Any) -> "Table":
        counts = self.counts.take(columns, axis=1)
        return self._replace(counts=counts, column_lengths=self.column_lengths[columns])

    def among(self, sessions: Any) -> "Table":
        """Some rows of a square table, and the same columns."""
        rows = self._replace(counts=self.counts[sessions], lengths=self.lengths[sessions])
        return rows.columns(sessions)


def in_any_order(fill: Callable[[Ragged, Ragged], Counts], a: Ragged, b: Ragged) -> Counts:
    """Call a `fill` that needs its sessions sorted by length."""
    a_sorted, a_places = _by_length(a)
    b_sorted, b_places = (a_sorted, a_places) if b is a else _by_length(b)
    counts = fill(a_sorted, b_sorted)
    counts = counts if a_places is None else counts[a_places]
    return counts if b_places is None else counts.take(b_places, axis=1)


def _by_length(sessions: Ragged) -> tuple[Ragged, Indices | None]:
    """The sessions sorted, and the place that each went to, unless they were sorted already."""
    lengths = sessions.lengths
    if np.all(lengths[1:] >= lengths[:-1]):
        return sessions, None
    order = np.argsort(lengths, kind="stable")
    return sessions.take(order), np.argsort(order)


def transposed(counts: Counts, space: Space | None = None) -> Counts:
    """A contiguous transpose. NumPy's takes longer than aligning the sessions did."""
    out: Counts = np.ndarray(counts.shape[::-1], counts.dtype, space)
    transpose_into(counts, out, 0)
    return out


def transpose_into(counts: Counts, out: Counts, at: int) -> None:
    """Write the transpose to the columns of `out` from `at` on."""
    if min(counts.shape) >= 16 and counts.dtype == out.dtype:
        _transpose(counts, np.arange(len(counts)), out, at)
    else:
        out[:, at : at + len(counts)] = counts.T


def mirrored(counts: Counts) -> Counts:
    """The square itself, with what lies below its diagonal copied above."""
    _mirror(counts, np.arange(len(counts)))
    return counts


@kernel("counts")
def _mirror(counts: Counts, rows: Indices) -> None:
    size, whole = len(counts), len(counts) - len(counts) % 16
    for band in range(0, whole, 64):
        for left in range(0, min(band + 64, whole), 16):
            for top in range(max(band, left + 16), min(band + 64, whole), 16):
                transpose_16_by_16(counts, rows[top:], size, left, counts, left * size + top, size)
    for row in range(size):
        for column in range(row - row % 16 if row < whole else 0, row):
            counts[column, row] = counts[row, column]


@kernel("out")
def _transpose(counts: Counts, rows: Indices, out: Counts, at: int) -> None:
    transpose_rows(counts, rows, out, at)


@inner
def transpose_rows(counts: Counts, rows: Indices, out: Counts, at: int) -> None:
    """`out[:, at : at + len(rows)] = counts[rows].T`, where both sides are at least 16."""
    (width, step), height = out.shape, len(rows)
    for band in range(0, height, 64):
        for left in range(0, width, 16):
            for top in range(band, min(band + 64, height), 16):
                # The last squares overlap their neighbours, rather than run over the edge.
                row, column = min(top, height - 16), min(left, width - 16)
                to = column * step + at + row
                transpose_16_by_16(counts, rows[row:], width, column, out, to, step)


@inner
def distance_of(count: Any, length: np.float32, other: np.float32, conversion: int) -> np.float32:
    """Whole numbers are divided once, so equal fractions stay equal."""
    shared, longer = np.float32(count), other if other > length else length
    if conversion == Conversion.SHARE:
        return (longer - shared) / (longer if longer > 1 else np.float32(1))
    return length + other - shared - shared if conversion == Conversion.REST else shared


@inner
def row_distances(table: Table, row: int, out: Distances) -> None:
    counts, length = table.counts[row], table.lengths[row]
    for at in range(len(out)):
        out[at] = distance_of(counts[at], length, table.column_lengths[at], table.conversion)


@kernel("out")
def _fill_distances(table: Table, out: Distances) -> None:
    for row in range(len(out)):
        row_distances(table, row, out[row])
