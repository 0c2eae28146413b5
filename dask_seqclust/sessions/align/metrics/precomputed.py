"""A user's own matrix of distances. Each row is a session of one page, which is its number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from dask.base import is_dask_collection

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.align.counts import Conversion, Counts
from dask_seqclust.sessions.align.explain import Explanation, Journey
from dask_seqclust.sessions.align.metrics.interface import Metric
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.ragged import Indices, Ragged

_FETCHED_BYTES = 2**30  # a larger Dask array stays on the workers, and is read in pieces
_CHECKED_AT_ONCE = 2**24
_FORM = 'metric="precomputed" takes a NumPy or Dask array of distances'


@dataclass(frozen=True, eq=False)
class Precomputed(Metric):
    """The first matrix is square. A later one has the distances from new rows to those."""

    matrix: Any = None
    numbers: Indices | None = None  # of each page's row or column

    conversion = Conversion.NONE
    pairwise = True

    def accept(self, given: Any) -> tuple[Self, Sessions]:
        matrix, is_first = _as_matrix(given), self.matrix is None
        rows, columns = matrix.shape
        if columns != (wanted := rows if is_first else self.matrix.shape[1]):
            each = "row" if is_first else "row that was fitted"
            raise InputError(f"the matrix has {columns:,} columns; give {wanted:,}, one a {each}")
        _check(matrix, square=is_first)
        kind, at = "row" if is_first else "new", np.arange(rows)
        pages = tuple(f"{kind} {row:0{len(str(rows))}}" for row in range(rows))
        sessions = Sessions(pages, Ragged.from_lengths(at, np.ones_like(at)), at)
        return replace(self, matrix=matrix).tied_to(pages), sessions

    def tied_to(self, pages: Sequence[str]) -> Self:
        if self.matrix is None:
            raise InputError(f"{_FORM}, not sessions")
        return replace(self, numbers=np.array([page.split()[1] for page in pages], np.int64))

    def fill(self, a: Ragged, b: Ragged) -> Counts:
        assert self.numbers is not None
        rows, columns = self.numbers[a.codes], self.numbers[b.codes]
        if not is_dask_collection(self.matrix):
            return np.asarray(self.matrix[np.ix_(rows, columns)], np.float32, order="C")
        if len(rows) < len(columns):  # the side that leaves less goes first
            return np.asarray(self.matrix[rows][:, columns], np.float32, order="C")
        return np.asarray(self.matrix[:, columns][rows], np.float32, order="C")

    def explain(self, a: Journey, b: Journey) -> Explanation:
        raise InputError("a precomputed distance has no alignment to show")

    @property
    def fingerprint(self) -> tuple[object, ...]:
        raise InputError("a precomputed matrix has nothing to keep; leave --store out")


def _as_matrix(given: Any) -> Any:
    try:
        matrix: Any = given if is_dask_collection(given) else np.asarray(given)
    except ValueError:
        raise InputError(f"{_FORM}, with rows of one length") from None
    if matrix.ndim != 2 or getattr(matrix, "dtype", np.dtype(object)).kind not in "fiub":
        raise InputError(f"{_FORM}: numbers, in rows and columns")
    if not is_dask_collection(matrix):
        return matrix
    matrix = matrix.compute_chunk_sizes() if np.isnan(matrix.nbytes) else matrix
    return matrix.compute() if matrix.nbytes <= _FETCHED_BYTES else matrix.persist()


def _check(matrix: Any, square: bool) -> None:
    """A Dask array is checked whole, where it lies, and another a band at a time."""
    height, width = matrix.shape
    step = max(1, height if is_dask_collection(matrix) else _CHECKED_AT_ONCE // max(width, 1))
    for top in range(0, height, step):
        band = matrix[top : top + step].astype(np.float32, copy=False)
        _require("be finite and not negative", np.isfinite(band) & (band >= 0), band, top)
        if square:
            mirrored = matrix[:, top : top + step].T
            _require("be symmetric", np.isclose(band, mirrored, rtol=1e-4, atol=1e-6), band, top)
    for row in np.flatnonzero(np.asarray(np.diagonal(matrix)) > 1e-6)[:1] if square else ():
        raise InputError(f"the matrix is not 0 at [{row}, {row}]; give distances, not similarities")


def _require(rule: str, holds: Any, band: Any, top: int) -> None:
    if not holds.all():
        row, column = divmod(int(holds.argmin()), band.shape[1])
        raise InputError(
            f"the matrix has {float(band[row, column]):g} at [{top + row}, {column}], "
            f"but distances must {rule}"
        )
