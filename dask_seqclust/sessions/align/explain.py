"""Shows why two sessions are as far apart as they are: the alignments behind the count."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.align.traceback import Column

Journey = tuple[str, ...]
Alignments = Sequence[Sequence[Column]]
MOST_CELLS = 1_000_000  # unlike the kernels, a traceback keeps every cell, and runs in Python


class _Shown(NamedTuple):
    above: str
    mark: str
    below: str


class Explanation(NamedTuple):
    """Each alignment is a run of columns: a position in `a` and one in `b`, or None for a gap."""

    a: Journey
    b: Journey
    alignments: Alignments
    reason: str
    formula: str
    distance: float
    local: bool = False  # the alignments leave pages out
    name: str = ""

    @classmethod
    def of_count(
        cls, a: Journey, b: Journey, found: Alignments, what: str, rest: bool = False
    ) -> "Explanation":
        """For a measure that counts the matches, and may take the `rest` as the distance."""
        count, longer = matches(a, b, found), max(len(a), len(b))
        reason = f"count     {count}: {what if set(a) & set(b) else 'no page is in both'}"
        if rest or not longer:
            formula = f"{len(a)} + {len(b)} - 2 * {count}"
            return cls(a, b, found, reason, formula, len(a) + len(b) - 2 * count)
        return cls(a, b, found, reason, f"({longer} - {count}) / {longer}", 1 - count / longer)

    def describe(self, width: int = 100) -> str:
        """The sessions one above the other, in lines of `width`, and then the arithmetic."""
        legend = "| match   x mismatch   - gap" + "   [ ] a best alignment" * self.local
        result = f"distance  {self.formula} = {self.distance:.4g}  ({self.name})"
        arithmetic = f"lengths   {len(self.a)} and {len(self.b)}\n{self.reason}\n{result}"
        return "\n\n".join([*_wrap(self._columns(), width), legend, arithmetic])

    def _show(self, column: Column) -> _Shown:
        i, j = column
        mark = " " if i is None or j is None else "|" if self.a[i] == self.b[j] else "x"
        return _Shown("-" if i is None else self.a[i], mark, "-" if j is None else self.b[j])

    def _columns(self) -> list[_Shown]:
        """Every page of both sessions, with those outside an alignment never face to face."""
        if not self.local:
            return list(map(self._show, self.alignments[0]))
        shown, i, j = [], 0, 0
        for columns in self.alignments:
            in_a, in_b = (
                [at for at in side if at is not None] for side in zip(*columns, strict=True)
            )
            shown += _unaligned(self.a[i : in_a[0]], self.b[j : in_b[0]])
            shown += [_Shown("[", " ", "["), *map(self._show, columns), _Shown("]", " ", "]")]
            i, j = in_a[-1] + 1, in_b[-1] + 1
        return shown + _unaligned(self.a[i:], self.b[j:])


def matches(a: Journey, b: Journey, found: Alignments) -> int:
    return sum(i is not None and j is not None and a[i] == b[j] for i, j in chain(*found))


def showable(a: Sequence[object], b: Sequence[object]) -> tuple[Journey, Journey]:
    if isinstance(a, str) or isinstance(b, str):
        raise InputError("a session is a list of pages, not a string; split it")
    first, second = tuple(map(str, a)), tuple(map(str, b))
    if len(first) * len(second) > MOST_CELLS:
        raise InputError(
            f"sessions of {len(first):,} and {len(second):,} pages are too long to show (their "
            f"product is over {MOST_CELLS:,}); `sessions distances` gives the distance"
        )
    return first, second


def _unaligned(a: Sequence[str], b: Sequence[str]) -> list[_Shown]:
    return [*(_Shown(page, " ", "") for page in a), *(_Shown("", " ", page) for page in b)]


def _wrap(columns: list[_Shown], width: int) -> list[str]:
    blocks: list[list[str]] = []
    used = width
    for column in columns:
        size = max(map(cell_len, column))
        if used + 1 + size > width:
            blocks.append(["A ", "  ", "B "])
            used = 2
        for row, text in enumerate(column):
            blocks[-1][row] += " " + set_cell_size(text, size)
        used += 1 + size
    return ["\n".join(line.rstrip() for line in block) for block in blocks]
