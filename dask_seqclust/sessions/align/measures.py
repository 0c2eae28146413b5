"""The measures of distance between sessions."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.align.counts import Counts, Distances, Table
from dask_seqclust.sessions.align.needleman_wunsch import GlobalScores
from dask_seqclust.sessions.align.pairs import aligned_counts
from dask_seqclust.sessions.align.sabdm import LocalScores
from dask_seqclust.sessions.ragged import Indices, Ragged

BORDERS = ("paper", "free")
# Together these keep a score within a 32-bit lane, and a length exact in a float32.
LARGEST_SCORE = 1000
LONGEST_SESSION = 1_000_000


@dataclass(frozen=True)
class Measure:
    """A measure by name. The scores and the border are SABDM's; the other measures are fixed."""

    name: str = "sabdm"
    match: float = 2
    mismatch: float = -1
    gap: float = -1
    border: str = "paper"

    def __post_init__(self) -> None:
        if self.name not in MEASURES:
            raise InputError(f"unknown metric {self.name!r}; choose from {', '.join(MEASURES)}")
        if self.border not in BORDERS:
            raise InputError(f"unknown border {self.border!r}; choose from {', '.join(BORDERS)}")
        scores = self.whole_scores
        if self.name != "sabdm" and scores != Measure().whole_scores:
            raise InputError(f"{self.name} has no scores or border to set; they belong to sabdm")

    @classmethod
    def from_options(cls, metric: str = "sabdm", **scores: Any) -> "Measure":
        return cls(metric, **scores)

    @property
    def whole_scores(self) -> LocalScores:
        """The smallest whole numbers in the scores' proportions, which give the same counts."""
        given = (self.match, self.mismatch, self.gap)
        if not all(isinstance(score, Real) and math.isfinite(score) for score in given):
            raise InputError(f"match, mismatch and gap must be numbers, not {given}")
        if self.match <= 0 or self.mismatch > 0 or self.gap > 0:
            raise InputError(f"match must be above 0, and mismatch and gap at most 0, not {given}")
        exact = [abs(Fraction(float(score)).limit_denominator(10**6)) for score in given]
        scale = math.lcm(*(score.denominator for score in exact))
        whole = [int(score * scale) for score in exact]
        match, mismatch, gap = (score // (math.gcd(*whole) or 1) for score in whole)
        if not match or max(match, mismatch, gap) > LARGEST_SCORE:
            raise InputError(
                f"the scores {given} are no ratio of integers up to {LARGEST_SCORE}; round them"
            )
        return LocalScores(match, mismatch, gap, gap if self.border == "paper" else 0)

    @property
    def normalised(self) -> bool:
        return MEASURES[self.name].normalised

    def counts(self, a: Ragged, b: Ragged) -> Counts:
        """The count of each pair, with a row for each of `a`. If `b is a`, half is computed."""
        (a_sorted, a_places), (b_sorted, b_places) = _by_length(a), _by_length(b)
        counts = MEASURES[self.name].counts(self, a_sorted, a_sorted if b is a else b_sorted)
        if a_places is not None:
            counts = counts[a_places]
        return counts if b_places is None else counts.take(b_places, axis=1)

    def table(self, a: Ragged, b: Ragged) -> Table:
        return Table.of(self.counts(a, b), a.lengths, b.lengths, self.normalised)

    def distances(self, a: Ragged, b: Ragged) -> Distances:
        return self.table(a, b).distances()

    def precise(self, distances: Distances, lengths: Indices, other_lengths: Indices) -> Any:
        """These pairs' distances in double precision. The denominator gives the fraction back."""
        whole = np.maximum(np.maximum(lengths, other_lengths), 1) if self.normalised else 1
        return np.rint(distances.astype(np.float64) * whole) / whole


def _by_length(sessions: Ragged) -> tuple[Ragged, Indices | None]:
    """The sessions sorted, and the place that each went to, unless they were sorted already."""
    lengths = sessions.lengths
    if lengths.max(initial=0) > LONGEST_SESSION:
        raise InputError(
            f"a session of {lengths.max():,} pages is over the limit of {LONGEST_SESSION:,}"
        )
    if np.all(lengths[1:] >= lengths[:-1]):
        return sessions, None
    order = np.argsort(lengths, kind="stable")
    return sessions.take(order), np.argsort(order)


def _edit_counts(scorer_name: str, _: Measure, a: Ragged, b: Ragged) -> Counts:
    """RapidFuzz's similarity: the common subsequence, or the longer length less the edits."""
    from rapidfuzz import distance, process

    rows = _as_text(a)
    short = min(a.lengths.max(initial=0), b.lengths.max(initial=0)) <= 0xFF
    counts: Counts = process.cdist(
        rows,
        rows if b is a else _as_text(b),
        scorer=getattr(distance, scorer_name).similarity,
        dtype=np.uint8 if short else np.uint32,
    )
    return counts


def _as_text(sessions: Ragged) -> list[Any]:
    """A character a page, which RapidFuzz reads fastest, as long as there are enough of them."""
    pages: Any = sessions.codes.tolist() if sessions.codes.max(initial=0) > 0x10FFFF else None
    pages = pages or sessions.codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    return [pages[start:stop] for start, stop in pairwise(sessions.offsets.tolist())]


class _Definition(NamedTuple):
    counts: Callable[[Measure, Ragged, Ragged], Counts]
    normalised: bool = True  # (longer length - count) / longer length; if not, m + n - 2 * count


MEASURES = {
    "sabdm": _Definition(lambda measure, a, b: aligned_counts(a, b, measure.whole_scores)),
    # Match 1 and mismatch 0, each over two gaps of -2.
    "nw": _Definition(lambda _, a, b: aligned_counts(a, b, GlobalScores(match=5, mismatch=4))),
    "sam": _Definition(partial(_edit_counts, "LCSseq"), normalised=False),
    "lcs": _Definition(partial(_edit_counts, "LCSseq")),
    "levenshtein": _Definition(partial(_edit_counts, "Levenshtein")),
}
