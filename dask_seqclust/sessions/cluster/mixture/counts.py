"""From groups of sessions to their counts of clues, and from counts to chances."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from dask_seqclust.sessions.cluster.mixture.clues import Evidence
from dask_seqclust.sessions.ragged import Floats, Indices

_PRIOR = 0.22  # what every group is lent of the average clue


class Sums(NamedTuple):
    """What adds up over sessions. `counts` has a row for each clue, and a column for each group."""

    sizes: Floats
    counts: csr_array
    log_likelihood: float = 0.0

    @classmethod
    def of(cls, evidence: Evidence, labels: Indices, k: int, weights: Floats | float = 1) -> "Sums":
        members = membership(labels, k, weights).T.tocsr()
        return cls(members.sum(axis=1), (members @ evidence).T)


def membership(labels: Indices, k: int, weights: Floats | float = 1.0) -> csr_array:
    """A row for each session, with its weight under its group. The label -1 is in none."""
    placed = labels >= 0
    entries = np.broadcast_to(weights, labels.shape)[placed], labels[placed]
    return csr_array((*entries, np.append(0, np.cumsum(placed))), (len(labels), k))


def tally(evidence: Evidence, labels: Indices, k: int) -> Floats:
    """The `counts` of `Sums`, as a dense table."""
    columns = np.repeat(labels + 1, np.diff(evidence.indptr))  # the first is for the label -1
    cells = evidence.indices.astype(np.int64) * (k + 1) + columns
    counts = np.bincount(cells, evidence.data, evidence.shape[1] * (k + 1))
    return counts.reshape(-1, k + 1)[:, 1:].astype(np.float64, order="C")


def prior(totals: Floats) -> Floats:
    """Shrinks a group towards the whole site, but less than fully: rare clues are the noisiest."""
    roots = np.sqrt(np.maximum(totals, _PRIOR))
    lent: Floats = _PRIOR * len(roots) / max(roots.sum(), _PRIOR) * roots
    return lent


def log_chances(counts: Floats) -> Floats:
    """Of each clue in each group."""
    smoothed = counts + prior(counts.sum(axis=1))[:, None]
    logs: Floats = np.log(smoothed / smoothed.sum(axis=0))
    return logs


def likeliest(evidence: Evidence, scores: Floats) -> Indices:
    """Each session's best group, or -1 if it has no clue."""
    return np.where(np.diff(evidence.indptr), scores.argmax(axis=1), -1)


def held_out_gain(evidence: Evidence, labels: Indices) -> float:
    """In nats a clue: how much better the rest of its group foretells a session than all do."""
    owners = np.repeat(np.arange(len(labels)), np.diff(evidence.indptr))
    own_totals = evidence.sum(axis=1)[owners]

    def fit(labels: Indices) -> float:
        counts, groups = tally(evidence, labels, labels.max() + 1), labels[owners]
        counts += prior(counts.sum(axis=1))[:, None]
        others = counts[evidence.indices, groups] - evidence.data
        logs = np.log(others / (counts.sum(axis=0)[groups] - own_totals))
        return float(np.average(logs, weights=evidence.data))

    return fit(labels) - fit(np.zeros_like(labels))
