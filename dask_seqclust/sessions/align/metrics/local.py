"""SABDM, which counts the matches of the best local alignments."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from numbers import Real

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.align.counts import Counts
from dask_seqclust.sessions.align.explain import Explanation, Journey
from dask_seqclust.sessions.align.metrics.interface import Metric
from dask_seqclust.sessions.align.pairs import aligned_counts
from dask_seqclust.sessions.align.sabdm import LocalScores
from dask_seqclust.sessions.align.traceback import local_alignments
from dask_seqclust.sessions.ragged import Ragged

BORDERS = ("paper", "free")
LARGEST_SCORE = 1000  # keeps the score of the longest session within a 32-bit lane


@dataclass(frozen=True, eq=False)
class Sabdm(Metric):
    match: float
    mismatch: float
    gap: float
    border: str

    def __post_init__(self) -> None:
        if self.border not in BORDERS:
            raise InputError(f"unknown border {self.border!r}; choose from {', '.join(BORDERS)}")
        given = (self.match, self.mismatch, self.gap)
        if not all(isinstance(score, Real) and math.isfinite(score) for score in given):
            raise InputError(f"match, mismatch and gap must be numbers, not {given}")
        if self.match <= 0 or self.mismatch > 0 or self.gap > 0:
            raise InputError(f"match must be above 0, and mismatch and gap at most 0, not {given}")
        if not self.fingerprint[0] or max(self.fingerprint) > LARGEST_SCORE:
            raise InputError(
                f"the scores {given} are no ratio of integers up to {LARGEST_SCORE}; round them"
            )

    @cached_property
    def fingerprint(self) -> tuple[int, ...]:
        """The smallest whole numbers in the scores' proportions, which give the same counts."""
        given = (self.match, self.mismatch, self.gap)
        exact = [abs(Fraction(float(score)).limit_denominator(10**6)) for score in given]
        scale = math.lcm(*(score.denominator for score in exact))
        whole = [int(score * scale) for score in exact]
        match, mismatch, gap = (score // (math.gcd(*whole) or 1) for score in whole)
        return match, mismatch, gap, gap if self.border == "paper" else 0

    def fill(self, a: Ragged, b: Ragged) -> Counts:
        return aligned_counts(a, b, LocalScores(*self.fingerprint))

    def explain(self, a: Journey, b: Journey) -> Explanation:
        found = local_alignments(a, b, *self.fingerprint)
        what = {
            0: "the falling border cancels every match (a free border would not)",
            1: "the matches of the best local alignment",
        }.get(len(found), f"the matches of {len(found)} equally good local alignments")
        return Explanation.of_count(a, b, found, what)._replace(local=True)
