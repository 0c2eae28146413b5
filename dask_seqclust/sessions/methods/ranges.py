"""Tries a range of k with any method, and keeps the fit with the best silhouette."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from dask_seqclust.errors import InputError
from dask_seqclust.runtime.tasks import TaskGroup, gather
from dask_seqclust.sessions.methods.interface import Cuts, Fit, Request, SessionMethod
from dask_seqclust.sessions.quality.indices import KRange, compare_partitions

MOST_TRIED = 100


def try_range(method: SessionMethod, request: Request, ks: Sequence[int]) -> tuple[Fit, KRange]:
    """The request's own k is not used. Those of `ks` beyond the distinct sessions are left out."""
    if not 0 < len(ks) <= MOST_TRIED:
        raise InputError(
            f"a range of k holds 1 to {MOST_TRIED} numbers, such as 2-10, not {len(ks):,}"
        )
    distinct = int(np.count_nonzero(request.weights))
    for k in (min(ks), *(k for k in ks if k <= distinct)):
        replace(request, k=k)  # which refuses an impossible k
    ks = sorted({int(k) for k in ks if k <= distinct})
    request = replace(request, k=ks[-1])
    cuts = method.cuts(request) if method.cuts else _one_by_one(method, request)
    labels = {k: cuts.labels(k) for k in ks}
    compared = request.sessions.distinct, request.weights, labels, request.measure, request.seed
    [(rows, sample_size)] = gather(
        [TaskGroup("compare-partitions").call(compare_partitions, *compared)], "Comparing each k"
    )
    tried = KRange(rows, labels, sample_size, sample_size < distinct)
    return replace(cuts.fit(tried.k), choice=tried.choice()), tried


def _one_by_one(method: SessionMethod, request: Request) -> Cuts:
    @cache
    def fit(k: int) -> Fit:
        return method.fit(replace(request, k=k))

    return Cuts(lambda k: fit(k).labelling.labels, fit)
