"""The measures that count along an alignment of two whole sessions."""

from itertools import pairwise
from typing import Any

import numpy as np

from dask_seqclust.sessions.align.counts import Conversion, Counts
from dask_seqclust.sessions.align.explain import Explanation, Journey, matches
from dask_seqclust.sessions.align.metrics.interface import Metric
from dask_seqclust.sessions.align.needleman_wunsch import GlobalScores
from dask_seqclust.sessions.align.pairs import aligned_counts
from dask_seqclust.sessions.align.traceback import global_alignment
from dask_seqclust.sessions.ragged import Ragged


class Lcs(Metric):
    scores, counted = (1, -1, 0), "the pages of the longest common subsequence"

    def fill(self, a: Ragged, b: Ragged) -> Counts:
        return _similarities("LCSseq", a, b)

    def explain(self, a: Journey, b: Journey) -> Explanation:
        found, rest = [global_alignment(a, b, self.scores)], self.conversion == Conversion.REST
        return Explanation.of_count(a, b, found, self.counted, rest)


class Sam(Lcs):
    conversion = Conversion.REST


class NeedlemanWunsch(Lcs):
    scores, counted = (1, 0, -2), "the matches of the best global alignment"

    def fill(self, a: Ragged, b: Ragged) -> Counts:
        return aligned_counts(a, b, GlobalScores(match=5, mismatch=4))  # each over two gaps


class Levenshtein(Metric):
    def fill(self, a: Ragged, b: Ragged) -> Counts:
        return _similarities("Levenshtein", a, b)  # the longer length, less the edits

    def explain(self, a: Journey, b: Journey) -> Explanation:
        found, longer = [global_alignment(a, b, (0, -1, -1))], max(len(a), len(b), 1)
        edits = len(found[0]) - matches(a, b, found)
        reason = f"edits     {edits}: the fewest mismatches and gaps"
        return Explanation(a, b, found, reason, f"{edits} / {longer}", edits / longer)


def _similarities(scorer_name: str, a: Ragged, b: Ragged) -> Counts:
    from rapidfuzz import distance, process

    rows, scorer = _as_text(a), getattr(distance, scorer_name).similarity
    short = min(a.lengths.max(initial=0), b.lengths.max(initial=0)) <= 0xFF
    columns, dtype = rows if b is a else _as_text(b), np.uint8 if short else np.uint32
    return np.asarray(process.cdist(rows, columns, scorer=scorer, dtype=dtype))


def _as_text(sessions: Ragged) -> list[Any]:
    """A character a page, which RapidFuzz reads fastest, as long as there are enough of them."""
    pages: Any = sessions.codes.tolist() if sessions.codes.max(initial=0) > 0x10FFFF else None
    pages = pages or sessions.codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    return [pages[start:stop] for start, stop in pairwise(sessions.offsets.tolist())]
