"""The sample that the search works on, and its runs: each parts it into many small groups."""

from typing import NamedTuple

import numpy as np

from dask_seqclust.sessions.cluster.mixture.annealing import anneal
from dask_seqclust.sessions.cluster.mixture.clues import Clues, Evidence
from dask_seqclust.sessions.cluster.mixture.counts import (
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
GROUPS = (16, 32, 64)
_ROUNDS, _MOST_ROUNDS = 8, 14
_WELL_SEEN = 100  # runs that see the usual clue less often differ more, so more are needed
_RUN_SESSIONS, _SESSIONS_A_GROUP, _SESSIONS_A_CLUE = 4_000, 3, 2
_CLUES_IN_ALL_RUNS = 5_000_000
_COOLING = (*np.geomspace(0.25, 0.04, 8), 0.0)
POLISH = (0.0,) * 5


class Run(NamedTuple):
    groups: int
    sessions: int
    seed: int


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
    evidence: Evidence, k: int, rng: np.random.Generator, most_rounds: int = _MOST_ROUNDS
) -> list[Run]:
    """A run takes more sessions where the usual clue is rare. Costly runs are fewer."""
    sessions, finer = evidence.shape[0], max(1.0, k / GROUPS[1])
    support = float(np.median(np.bincount(evidence.indices)[evidence.indices]))
    needed = max(_RUN_SESSIONS * finer, _SESSIONS_A_CLUE * sessions / support)
    size = int(min(sessions, needed))
    affordable = _CLUES_IN_ALL_RUNS / (len(GROUPS) * evidence.nnz * size / sessions)
    sparse = support * size / sessions < _WELL_SEEN
    wanted = _ROUNDS * (sessions / size) ** 0.25 if sparse else _ROUNDS
    rounds = int(np.clip(min(affordable, wanted / finer), 2, most_rounds))
    most = max(size // _SESSIONS_A_GROUP, k, 2)
    counts = [min(int(groups * finer), most) for groups in GROUPS] * rounds
    return [Run(groups, size, int(rng.integers(2**32))) for groups in counts]


def find_groups(evidence: Evidence, run: Run, start: Indices | None = None) -> Indices:
    """Group some of the sessions, from `start` or else at random, and then place them all."""
    rng = np.random.default_rng(run.seed)
    rows = rng.permutation(evidence.shape[0])[: run.sessions]
    labels, cooling = np.arange(len(rows)) % run.groups, _COOLING
    if start is not None:
        labels, cooling = start[rows] % run.groups, POLISH
    seen = evidence[:, np.flatnonzero(np.bincount(evidence[rows].indices))]
    some = seen[rows]
    labels = anneal(some, labels, run.groups, cooling, rng)
    chances = log_chances(tally(some, labels, run.groups)).astype(np.float32)
    return likeliest(seen, seen.astype(np.float32) @ chances)
