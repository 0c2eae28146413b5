"""Compiles or loads the kernels of a default run, so that a process can do it ahead of time."""

import numpy as np
from scipy.sparse import csr_array

from dask_seqclust.sessions.align.counts import transposed
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.align.pairs import align_groups
from dask_seqclust.sessions.align.sparse.batches import LEAST_VISITS, align_sparse
from dask_seqclust.sessions.cluster.medoids.pricing import Points, price_counts
from dask_seqclust.sessions.cluster.medoids.swaps import Standing, find_medoids, rerank
from dask_seqclust.sessions.cluster.mixture.annealing import anneal
from dask_seqclust.sessions.cluster.mixture.consensus import Consensus
from dask_seqclust.sessions.matrix.block import align_block
from dask_seqclust.sessions.ragged import Ragged

_SESSIONS = Ragged.from_lengths(np.arange(32) % 5, [2] * 16)
_WEIGHTS = np.ones(len(_SESSIONS))


def kernels_need_compiling() -> bool:
    """Whether another process could save this one the wait."""
    slowest = (align_groups, align_sparse, rerank)
    return rerank.can_be_cached and not all(kernel.is_cached for kernel in slowest)


def _align() -> None:
    whole = (0, len(_SESSIONS))
    transposed(align_block(_SESSIONS, whole, whole, Measure(), None).unpacked())


def _align_many() -> None:
    many = _SESSIONS.take(np.zeros(LEAST_VISITS, int))
    Measure().counts(many, many)


def _price() -> None:
    table = Measure().table(_SESSIONS, _SESSIONS)
    points = Points.of(_SESSIONS.lengths, _WEIGHTS, Standing.among(table.columns([0]).distances()))
    price_counts(table.counts, points, _SESSIONS.lengths, Measure(), np.zeros((2, len(_SESSIONS))))


def _swap() -> None:
    find_medoids(Measure().table(_SESSIONS, _SESSIONS), _WEIGHTS, 2)


def _anneal() -> None:
    evidence = csr_array(np.eye(2))
    groups = anneal(evidence, np.arange(2), 2, [1], np.random.default_rng(0))
    Consensus.of(evidence, [groups], 2)


WARM_UPS = (_align, _price, _swap, _anneal, _align_many)
