"""Finds the alignments whose matches the kernels only count."""

from collections.abc import Sequence
from typing import NamedTuple

# A position in each session, or None where that session has a gap.
Column = tuple[int | None, int | None]
_Steps = tuple[int, int, int]  # the scores of a match, a mismatch and a gap


class _Cell(NamedTuple):
    """The best way to reach `(i, j)`. One that starts an alignment has a score of 0 or less."""

    score: int
    matches: int
    i: int
    j: int
    source: "_Cell | None"


def global_alignment(a: Sequence[str], b: Sequence[str], scores: _Steps) -> list[Column]:
    """Of the alignments with the best score, one with the most matches."""
    match, mismatch, gap = scores
    return scored_alignment(a, b, [[match if x == y else mismatch for y in b] for x in a], gap)


def scored_alignment(
    a: Sequence[str], b: Sequence[str], facing: Sequence[Sequence[int]], gap: int
) -> list[Column]:
    """The same, where `a[i]` opposite `b[j]` scores `facing[i][j]`."""
    row = [_Cell(0, 0, 0, 0, None)]
    for j in range(1, len(b) + 1):
        row.append(_Cell(j * gap, 0, 0, j, row[-1]))
    for i, page in enumerate(a, 1):
        above, row = row, [_Cell(i * gap, 0, i, 0, row[0])]
        for j, (other, score) in enumerate(zip(b, facing[i - 1], strict=True), 1):
            row.append(_step(above, row, j, page == other, (score, score, gap)))
    columns, cell = [], row[-1]
    while cell.source:
        columns.append(_column(cell.source, cell))
        cell = cell.source
    return columns[::-1]


def local_alignments(
    a: Sequence[str], b: Sequence[str], match: int, mismatch: int, gap: int, border: int
) -> list[list[Column]]:
    """SABDM's chain of best alignments with the most matches. Penalties are positive here."""
    scores = match, -mismatch, -gap
    best, _ = _fill(a, b, scores, -border, best=None)
    _, cell = _fill(a, b, scores, -border, best=best)
    alignments = []
    while cell:
        columns = []
        while cell.source and cell.score > 0:
            columns.append(_column(cell.source, cell))
            cell = cell.source
        alignments.append(columns[::-1])
        cell = cell.source  # where the alignment before this one ends
    return alignments[::-1]


def _fill(
    a: Sequence[str], b: Sequence[str], scores: _Steps, border: int, best: int | None
) -> tuple[int, _Cell | None]:
    """The highest score, and the end of the best chain of alignments that score `best`."""
    row = [_Cell(j * border, 0, 0, j, None) for j in range(len(b) + 1)]
    chains: list[_Cell | None] = [None] * len(row)  # the best to end above and to the left
    highest = 0
    for i, page in enumerate(a, 1):
        above, row = row, [_Cell(i * border, 0, i, 0, None)]
        for j, other in enumerate(b, 1):
            cell = _step(above, row, j, page == other, scores)
            ending = cell if 0 < cell.score == best else None
            chain = chains[j] = max(chains[j], chains[j - 1], ending, key=_matches)
            row.append(cell if cell.score > 0 else _Cell(0, _matches(chain), i, j, chain))
            highest = max(highest, cell.score)
    return highest, chains[-1]


def _step(above: list[_Cell], row: list[_Cell], j: int, same: bool, scores: _Steps) -> _Cell:
    match, mismatch, gap = scores
    source = above[j - 1]
    reached = source.score + (match if same else mismatch), source.matches + same
    for side in row[-1], above[j]:
        if (side.score + gap, side.matches) > reached:
            source, reached = side, (side.score + gap, side.matches)
    return _Cell(*reached, row[0].i, j, source)


def _matches(cell: _Cell | None) -> int:
    return cell.matches if cell else 0


def _column(source: _Cell, cell: _Cell) -> Column:
    return source.i if source.i < cell.i else None, source.j if source.j < cell.j else None
