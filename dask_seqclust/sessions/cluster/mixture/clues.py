"""What a mixture looks at in a session: its pages, and its steps from one to the next."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array, hstack

from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

Evidence: TypeAlias = csr_array  # a row for each session, and a column for each clue

# Together these keep the stored clues under about 2 MB.
MOST_PAGES, MOST_NAME_BYTES, MOST_STEPS = 100_000, 1_500_000, 40_000
_LEAST_SESSIONS = 2  # what only one session has links it to no other
_STEP_WEIGHT = 0.55


@dataclass(frozen=True, eq=False)
class Clues:
    """The pages and steps that sessions share. The pages are sorted, and so are the steps' keys."""

    pages: tuple[str, ...]
    steps: Indices
    usual: int  # a session with this much evidence is counted as it is

    @classmethod
    def learn(cls, pages: Sequence[str], sessions: Ragged, weights: Floats) -> "Clues":
        repeats = np.maximum(weights, weights > 0)
        codes = _commonest(_counted(sessions, sessions.codes, len(pages)), repeats)[:MOST_PAGES]
        sizes = np.cumsum([len(json.dumps(pages[code])) for code in codes.tolist()])
        kept = tuple(pages[code] for code in np.sort(codes[sizes <= MOST_NAME_BYTES]))
        length = np.exp(np.log1p(sessions.lengths[weights > 0]).mean())
        bare = cls(kept, np.empty(0, np.int64), round(length))
        keys, columns = np.unique(
            bare._step_keys(bare.recode(pages, sessions)), return_inverse=True
        )
        common = keys[_commonest(_counted(sessions, columns, len(keys)), repeats)]
        return replace(bare, steps=np.sort(common[common >= 0][:MOST_STEPS]))

    def __len__(self) -> int:
        return len(self.pages) + len(self.steps)

    def recode(self, pages: Sequence[str], sessions: Ragged) -> Ragged:
        """`sessions`, whose codes are places in `pages`, with ours instead. Unknown is -1."""
        code_of = {page: code for code, page in enumerate(self.pages)}
        codes = np.array([code_of.get(page, -1) for page in pages], np.int32)
        return Ragged(codes[sessions.codes], sessions.offsets)

    def evidence(self, recoded: Ragged) -> Evidence:
        """Repeats within a session count by their root, and so does the session's length."""
        keys = self._step_keys(recoded)
        places = np.searchsorted(self.steps, keys)
        places[(np.append(self.steps, -1)[places] != keys) | (keys < 0)] = -1
        pages = _counted(recoded, recoded.codes, len(self.pages)).sqrt()
        steps = _counted(recoded, places, len(self.steps)).sqrt()
        table = hstack([pages, _STEP_WEIGHT * steps], format="csr")
        table.data *= np.sqrt(self.usual / np.repeat(table.sum(axis=1), np.diff(table.indptr)))
        return table

    def _step_keys(self, recoded: Ragged) -> Indices:
        """Of the step to each page, or -1. The first comes from a page after our last."""
        after, outside = recoded.codes.astype(np.int64), len(self.pages)
        before = np.roll(after, 1)
        before[recoded.offsets[:-1][recoded.lengths > 0]] = outside
        return np.where((before >= 0) & (after >= 0), before * outside + after, -1)


def _counted(sessions: Ragged, columns: np.ndarray, width: int) -> Evidence:
    """How often each session has each column, given a column for each of its pages, or -1."""
    known = columns >= 0
    offsets = np.append(0, np.cumsum(known))[sessions.offsets]
    counts = csr_array((np.ones(offsets[-1]), columns[known], offsets), (len(sessions), width))
    counts.sum_duplicates()
    return counts


def _commonest(counts: Evidence, repeats: Floats) -> Indices:
    """The columns that enough sessions have, commonest first."""
    support = counts.sign().T @ repeats
    return np.argsort(-support, kind="stable")[: np.count_nonzero(support >= _LEAST_SESSIONS)]
