"""Finds the clusters of a sample: many runs with small groups, their consensus, and a polish."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dask_seqclust.sessions.cluster.mixture.annealing import anneal
from dask_seqclust.sessions.cluster.mixture.clues import Clues, Evidence
from dask_seqclust.sessions.cluster.mixture.consensus import Consensus, agreement
from dask_seqclust.sessions.cluster.mixture.counts import (
    held_out_gain,
    likeliest,
    log_chances,
    tally,
)
from dask_seqclust.sessions.cluster.sampling import spread
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

SAMPLE_SESSIONS, _SAMPLE_PAGES, _LEAST_SAMPLE = 50_000, 1_500_000, 1_000
_MOST_COPIES = 32
# A common session keeps this much of its share of the weight, and all of it in a small sample.
_LEAST_SAY, _COUNTED_IN_FULL = 0.2, 100
GROUPS, ROUNDS = (16, 32, 64), 8
_RUN_SESSIONS, _SESSIONS_A_GROUP, _SESSIONS_A_CLUE = 4_000, 3, 2
_CLUES_IN_ALL_RUNS = 4_000_000
_COOLING = (*np.geomspace(0.25, 0.04, 8), 0.0)
_POLISH = (0.0,) * 5

SCORED_SESSIONS = 6_000
# The gain is divided by this power of the clusters' entropy, so a split must tell about as much
# for its size as those before it.
_PRICE_OF_DETAIL = 0.45
# More clusters than a reader takes in must be clear-cut: each raises the power of the agreement.
_AGREEMENT, _EASILY_READ, _AGREEMENT_FOR_MORE = 0.5, 8, 0.1
_LEAST_PRICE = 0.001  # of a cluster, as a share of the score; or one session's share
_PATIENCE = 8


class Run(NamedTuple):
    groups: int
    sessions: int
    seed: int


class TriedK(NamedTuple):
    k: int
    gain: float
    agreement: float
    score: float


class Found(NamedTuple):
    labels: Indices
    k: int
    tried: list[TriedK]


def sample(
    clues: Clues,
    recoded: Ragged,
    weights: Floats,
    rng: np.random.Generator,
    most: int = SAMPLE_SESSIONS,
) -> tuple[Indices, Evidence]:
    """Ascending rows that have a clue, and their evidence. A row repeats by its weight's root."""
    copies = np.clip(np.sqrt(weights).round(), weights > 0, _MOST_COPIES)
    say = max(_LEAST_SAY * copies.sum(), min(weights.sum(), _COUNTED_IN_FULL))
    copies = np.maximum(copies, np.floor(say * weights / weights.sum() + 1e-9))
    length = max(float(np.average(recoded.lengths, weights=copies)), 1)
    enough = _LEAST_SAMPLE + 2 * int(np.count_nonzero(weights))
    size = int(min(max(_SAMPLE_PAGES / length, _LEAST_SAMPLE), enough, most))
    if copies.sum() > size:
        rows = spread(copies, size, rng.random())
    else:
        rows = np.repeat(np.arange(len(copies)), copies.astype(np.int64))
    evidence = clues.evidence(recoded.take(rows))
    telling = np.flatnonzero(np.diff(evidence.indptr))
    return rows[telling], evidence[telling]


def stands_for(rows: Indices, weights: Floats) -> Floats:
    """Each session's weight, shared among its copies in a sample."""
    return weights[rows] / np.bincount(rows)[rows]


def plan_runs(
    evidence: Evidence, k: int, rng: np.random.Generator, rounds: int = ROUNDS
) -> list[Run]:
    """A run takes more sessions where the usual clue is rare. Costly runs are fewer."""
    sessions, finer = evidence.shape[0], max(1.0, k / GROUPS[1])
    support = float(np.median(np.bincount(evidence.indices)[evidence.indices]))
    needed = max(_RUN_SESSIONS * finer, _SESSIONS_A_CLUE * sessions / support)
    size = int(min(sessions, needed))
    affordable = _CLUES_IN_ALL_RUNS / (len(GROUPS) * evidence.nnz * size / sessions)
    rounds = int(np.clip(min(affordable, rounds / finer), 2, rounds))
    most = max(size // _SESSIONS_A_GROUP, k, 2)
    counts = [min(int(groups * finer), most) for groups in GROUPS] * rounds
    return [Run(groups, size, int(rng.integers(2**32))) for groups in counts]


def find_groups(evidence: Evidence, run: Run, start: Indices | None = None) -> Indices:
    """Group some of the sessions, from `start` or else at random, and then place them all."""
    rng = np.random.default_rng(run.seed)
    rows = rng.permutation(evidence.shape[0])[: run.sessions]
    labels, cooling = np.arange(len(rows)) % run.groups, _COOLING
    if start is not None:
        labels, cooling = start[rows] % run.groups, _POLISH
    seen = evidence[:, np.unique(evidence[rows].indices)]
    labels = anneal(seen[rows], labels, run.groups, cooling, rng)
    scores = seen.astype(np.float32) @ log_chances(tally(seen[rows], labels, run.groups)).astype(
        np.float32
    )
    return likeliest(seen, scores)


def settle(evidence: Evidence, groupings: Sequence[Indices], ks: range, seed: int) -> Found:
    """The clusters for the best of `ks`, from the groups of the planned runs."""
    consensus, rng = Consensus.of(evidence, groupings, ks[-1]), np.random.default_rng(seed)
    finest = groupings[len(GROUPS) - 1 :: len(GROUPS)]
    tried = _try_each(evidence, consensus, finest, ks, rng) if len(ks) > 1 else []
    k = max(tried, key=lambda trial: trial.score).k if tried else ks[0]
    return Found(anneal(evidence, consensus.cut(k), k, _POLISH, rng), k, tried)


def _try_each(
    evidence: Evidence,
    consensus: Consensus,
    groupings: Sequence[Indices],
    ks: range,
    rng: np.random.Generator,
) -> list[TriedK]:
    rows = np.arange(0, evidence.shape[0], 1 + evidence.shape[0] // SCORED_SESSIONS)
    evidence, consensus = evidence[rows], consensus._replace(votes=consensus.votes[rows])
    groupings, tried = [groups[rows] for groups in groupings], list[TriedK]()
    for k in ks:
        labels = anneal(evidence, consensus.cut(k), k, _POLISH[:2], rng)
        gain, agreed = held_out_gain(evidence, labels), agreement(groupings, labels)
        tried.append(
            TriedK(k, *np.round([gain, agreed, _score(gain, agreed, labels, k)], 6).tolist())
        )
        if k >= max(tried, key=lambda trial: trial.score).k + _PATIENCE:
            break
    return tried


def _score(gain: float, agreed: float, labels: Indices, k: int) -> float:
    sizes = np.unique(labels, return_counts=True)[1] / len(labels)
    entropy, price = -float(sizes @ np.log(sizes)), max(_LEAST_PRICE, 1 / len(labels))
    trust = agreed ** (_AGREEMENT + _AGREEMENT_FOR_MORE * max(k - _EASILY_READ, 0))
    return max(gain, 0) * trust * (1 - price) ** k / entropy**_PRICE_OF_DETAIL if entropy else 0.0
