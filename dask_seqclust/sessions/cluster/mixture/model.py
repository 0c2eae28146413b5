"""A fitted mixture: each cluster's share and counts of clues, and its stored form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.cluster.mixture.clues import Clues, Evidence
from dask_seqclust.sessions.cluster.mixture.counts import Sums, likeliest, log_chances
from dask_seqclust.sessions.ragged import Floats, Indices

VERSION = 1
MOST_COUNTS = 250_000  # some 1.5 MB
_UNITS = 10  # counts are kept in whole tenths, so that they come back from JSON as they were

_Whole = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]


class _StoredMixture(msgspec.Struct):
    """A count's cell is its clue's place times k, plus its cluster. `gaps` lie between cells."""

    version: int
    usual: Annotated[int, msgspec.Meta(gt=0, lt=2**53)]
    shares: list[Annotated[float, msgspec.Meta(gt=0, le=1)]]
    pages: list[str]
    steps: list[_Whole]
    gaps: list[_Whole]
    counts: list[_Whole]


class Likeliest(NamedTuple):
    """For each session: its likeliest component or -1, how likely, and whether another is too."""

    components: Indices
    probabilities: Floats
    tied: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Mixture:
    clues: Clues
    shares: Floats
    counts: csr_array  # a row for each clue, and a column for each cluster

    @classmethod
    def of(cls, clues: Clues, sums: Sums) -> "Mixture":
        """The smallest counts go if there are too many, but every clue keeps its largest."""
        sizes, counts, cells = sums.sizes, sums.counts, sums.counts.tocoo()
        foremost = cells.data == counts.max(axis=1).toarray()[cells.row] if cells.nnz else False
        kept = np.argsort(-np.where(foremost, np.inf, cells.data), kind="stable")[:MOST_COUNTS]
        whole = np.ceil(cells.data[kept] * _UNITS).clip(max=2**52).astype(np.int64)
        counts = csr_array((whole, (cells.row[kept], cells.col[kept])), counts.shape)
        return cls(clues, (sizes + 1) / (sizes + 1).sum(), counts)

    def scores(self, evidence: Evidence) -> Floats:
        """The log of the chance of each session together with each cluster."""
        in_full = evidence.sum(axis=1) / self.clues.usual  # length is damped only in the counts
        logs = log_chances(self.counts.toarray() / _UNITS)
        scores: Floats = evidence @ logs * in_full[:, None] + np.log(self.shares)
        return scores

    def probabilities(self, evidence: Evidence) -> Floats:
        """Without a clue, they are the shares."""
        scores = self.scores(evidence)
        odds: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def log_likelihoods(self, evidence: Evidence) -> Floats:
        found: Floats = np.logaddexp.reduce(self.scores(evidence), axis=1)
        return found

    def place(self, evidence: Evidence) -> Likeliest:
        chances = self.probabilities(evidence)
        components, top = likeliest(evidence, chances), chances.max(axis=1)
        placed, tied = components >= 0, (chances == top[:, None]).sum(axis=1) > 1
        return Likeliest(components, placed * top, placed & tied)

    def only(self, components: Indices) -> "Mixture":
        shares = self.shares[components]
        return Mixture(
            self.clues, shares / shares.sum(), self.counts[:, components].sorted_indices()
        )

    def to_json(self) -> dict[str, Any]:
        clues, cells = self.clues, self.counts.tocoo()
        gaps = np.diff(np.ravel_multi_index(cells.coords, cells.shape), prepend=0)
        arrays = self.shares, np.array(clues.pages, object), clues.steps, gaps, cells.data
        stored = _StoredMixture(VERSION, clues.usual, *(array.tolist() for array in arrays))
        return msgspec.structs.asdict(stored)

    @classmethod
    def from_json(cls, learned: Mapping[str, Any], k: int) -> "Mixture":
        if isinstance(version := learned.get("version"), int) and version > VERSION:
            raise InputError(
                "the model's mixture is newer than this release; upgrade dask-seqclust"
            )
        try:
            stored = msgspec.convert(learned, _StoredMixture)
            clues = Clues(tuple(stored.pages), np.array(stored.steps, np.int64), stored.usual)
            if len(stored.shares) != k or np.any(np.diff(clues.steps) <= 0):
                raise ValueError("its shares or steps do not fit")
            cells = np.divmod(np.cumsum(stored.gaps, dtype=np.int64), k)
            counts = csr_array((np.array(stored.counts, np.int64), cells), (len(clues), k))
        except ValueError as error:
            raise InputError(f"the model's mixture is damaged ({error}); cluster again") from None
        return cls(clues, np.array(stored.shares), counts)
