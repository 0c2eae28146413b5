"""Some columns of the matrix, read from its panels or aligned afresh, and joined in one array."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dask_seqclust.sessions.align.counts import Counts, transposed
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.matrix.build import Panel
from dask_seqclust.sessions.ragged import Indices, Ragged


class Piece(NamedTuple):
    top: int
    left: int
    counts: Counts


def aligned_pieces(measure: Measure, rows: Ragged, columns: Ragged, top: int) -> list[Piece]:
    return [Piece(top, 0, measure.counts(rows, columns))]


def stored_pieces(panel: Panel, edges: Sequence[int], columns: Indices) -> list[Piece]:
    """What a panel holds of the ascending `columns`. `edges` are those of the strips."""
    lefts, pieces = np.searchsorted(columns, edges), []

    def within(strip: int) -> Indices:
        return columns[lefts[strip] : lefts[strip + 1]] - edges[strip]

    for (first, second), block in panel.items():
        pieces.append(Piece(edges[second], lefts[first], block.columns(within(first))))
        if first != second:
            mirrored = transposed(block.rows(within(second)))
            pieces.append(Piece(edges[first], lefts[second], mirrored))
    return pieces


def joined(parts: list[list[Piece]], height: int, width: int) -> Counts:
    pieces = [piece for part in parts for piece in part if piece.counts.size]
    out = np.empty((height, width), np.result_type(*{piece.counts.dtype for piece in pieces}))
    for top, left, counts in pieces:
        out[top : top + counts.shape[0], left : left + counts.shape[1]] = counts
    return out
