"""Shows why two sessions are as far apart as they are: the alignments behind the count."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.align.traceback import Column, global_alignment, local_alignments

# Unlike the kernels, a traceback keeps every cell, and runs in Python.
MOST_CELLS = 1_000_000

_GLOBAL_SCORES = {
    "nw": (1, 0, -2),
    "levenshtein": (0, -1, -1),
    "lcs": (1, -1, 0),
    "sam": (1, -1, 0),
}
_COUNTED = {
    "sabdm": "the matches of the best local alignment",
    "nw": "the matches of the best global alignment",
    "lcs": "the pages of the longest common subsequence",
    "sam": "the pages of the longest common subsequence",
}


class _Shown(NamedTuple):
    above: str
    mark: str
    below: str


@dataclass(frozen=True, repr=False)
class Explanation:
    """Each alignment is a run of columns: a position in `a` and one in `b`, or None for a gap."""

    a: tuple[str, ...]
    b: tuple[str, ...]
    measure: Measure
    alignments: tuple[tuple[Column, ...], ...]

    @property
    def count(self) -> int:
        marks = [self._show(column).mark for columns in self.alignments for column in columns]
        if self.measure.name == "levenshtein":
            return self._longer - (len(marks) - marks.count("|"))
        return marks.count("|")

    @property
    def distance(self) -> float:
        if self.measure.normalised:
            return (self._longer - self.count) / max(self._longer, 1)
        return float(len(self.a) + len(self.b) - 2 * self.count)

    @property
    def _longer(self) -> int:
        return max(len(self.a), len(self.b))

    def describe(self, width: int = 100) -> str:
        """The sessions one above the other, in lines of `width`, and then the arithmetic."""
        legend = "| match   x mismatch   - gap"
        if self.measure.name == "sabdm":
            legend += "   [ ] a best alignment"
        return "\n\n".join([*_wrap(self._columns(), width), legend, "\n".join(self._arithmetic())])

    __repr__ = describe

    def _show(self, column: Column) -> _Shown:
        i, j = column
        mark = " " if i is None or j is None else "|" if self.a[i] == self.b[j] else "x"
        return _Shown("-" if i is None else self.a[i], mark, "-" if j is None else self.b[j])

    def _columns(self) -> list[_Shown]:
        """Every page of both sessions, with those outside an alignment never face to face."""
        if self.measure.name != "sabdm":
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

    def _arithmetic(self) -> list[str]:
        name, count, longer = self.measure.name, self.count, self._longer
        m, n = len(self.a), len(self.b)
        if name == "levenshtein":
            counted = f"edits     {longer - count}: the fewest mismatches and gaps"
            formula = f"{longer - count} / {longer}"
        else:
            counted = f"count     {count}: {self._what_counts()}"
            formula = f"({longer} - {count}) / {longer}"
        if not self.measure.normalised or not longer:
            formula = f"{m} + {n} - 2 * {count}"
        distance = f"distance  {formula} = {self.distance:.4g}  ({name})"
        return [f"lengths   {m} and {n}", counted, distance]

    def _what_counts(self) -> str:
        if not set(self.a) & set(self.b):
            return "no page is in both"
        if not self.alignments:
            return "the falling border cancels every match (a free border would not)"
        if len(self.alignments) > 1:
            return f"the matches of {len(self.alignments)} equally good local alignments"
        return _COUNTED[self.measure.name]


def explain(a: Sequence[object], b: Sequence[object], measure: Measure) -> Explanation:
    """Align two sessions, each a list of pages, as `measure` does."""
    if isinstance(a, str) or isinstance(b, str):
        raise InputError("a session is a list of pages, not a string; split it")
    first, second = tuple(map(str, a)), tuple(map(str, b))
    if len(first) * len(second) > MOST_CELLS:
        raise InputError(
            f"sessions of {len(first):,} and {len(second):,} pages are too long to show (their "
            f"product is over {MOST_CELLS:,}); `sessions distances` gives the distance"
        )
    if measure.name == "sabdm":
        alignments = local_alignments(first, second, *measure.whole_scores)
    else:
        alignments = [global_alignment(first, second, *_GLOBAL_SCORES[measure.name])]
    return Explanation(first, second, measure, tuple(map(tuple, alignments)))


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
