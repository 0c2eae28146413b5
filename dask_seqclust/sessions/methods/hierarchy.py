"""The methods `ward` and `average`: a tree over the distance matrix, cut into k clusters."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from dask.delayed import Delayed
from dask.utils import format_bytes

from dask_seqclust.runtime import progress
from dask_seqclust.runtime.tasks import TaskGroup, gather, thread_count
from dask_seqclust.sessions.cluster.centres import central_rows, distances_to_own
from dask_seqclust.sessions.cluster.hierarchy.growing import (
    ATTACHING,
    LINKING,
    GrownTree,
    choose_leaves,
    grow,
    matrix_bytes,
)
from dask_seqclust.sessions.cluster.hierarchy.linkage import (
    AVERAGE_LINKAGE,
    WARD_LINKAGE,
    Linkage,
    link,
)
from dask_seqclust.sessions.cluster.hierarchy.representatives import Attachment, Representatives
from dask_seqclust.sessions.cluster.labelling import Labelling
from dask_seqclust.sessions.cluster.medoids.cost import SECONDS_A_CELL, seconds_a_cell
from dask_seqclust.sessions.cluster.medoids.prototypes import Prototypes
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.matrix.build import ALIGNING, announce_compilation
from dask_seqclust.sessions.matrix.layout import alignment_cells
from dask_seqclust.sessions.methods.interface import Cuts, Fit, Request, SessionMethod
from dask_seqclust.sessions.methods.judging import quality_task
from dask_seqclust.sessions.quality.choose_cut import choose_cut
from dask_seqclust.sessions.quality.choose_k import LARGEST_K
from dask_seqclust.sessions.quality.silhouettes import Sample
from dask_seqclust.sessions.ragged import Floats, Indices

_SECONDS_A_LINKED_PAIR = 30e-9


def cuts(linkage: Linkage, request: Request) -> Cuts:
    grown = _grow(linkage, request)
    return Cuts(partial(_labels, grown), partial(_fit_at, request, grown))


def fit(linkage: Linkage, request: Request) -> Fit:
    grown = _grow(linkage, request)
    if request.k != "auto":
        return _fit_at(request, grown, int(request.k))
    ks = range(2, min(LARGEST_K, len(grown.weights)) + 1)
    clusters = [_clusters(grown, k) for k in ks]
    weighted = request.sessions.distinct, request.weights, request.measure, request.seed
    task = TaskGroup("choose-k").call(choose_cut, *weighted, grown.attachment.first, clusters)
    [choice] = gather([task], "Choosing k")
    return replace(_fit_at(request, grown, choice.k), choice=choice)


def assign(medoids: Prototypes, learned: Mapping[str, Any], sessions: Sessions) -> Labelling:
    representatives, clusters = Representatives.from_json(learned, len(medoids.medoids))
    attachment = representatives.attach(sessions, medoids.measure)
    return _labelling(sessions, attachment, clusters, medoids)


def judge(linkage: Linkage, request: Request, fit: Fit) -> Delayed:
    return quality_task(request, fit, partial(_regroup, linkage))


def forecast(request: Request, other_seconds: float) -> str:
    leaves, threads, count = _leaves(request), thread_count(), np.count_nonzero(request.weights)
    a_cell = seconds_a_cell(request.sessions.distinct, request.measure)
    seconds = other_seconds + sum(_stage_seconds(request, leaves, a_cell).values())
    facts = {
        "Distinct sessions": f"{count:,}",
        "Tree": "of them all" if len(leaves) == count else f"of {len(leaves):,} representatives",
        "Pairs": f"{len(leaves) * (len(leaves) - 1) // 2:,}",
        "Memory": f"{format_bytes(matrix_bytes(len(leaves)))} here, and as much on the workers",
        "Expected time": f"{seconds:,.1f} s on {threads:,} threads",
    }
    return "\n".join(f"{name + ':':19}{fact}" for name, fact in facts.items())


def _leaves(request: Request) -> Indices:
    k = LARGEST_K if request.k == "auto" else int(request.k)
    return choose_leaves(request.sessions, request.weights, k, request.search, request.seed)


def _stage_seconds(request: Request, leaves: Indices, a_cell: float) -> dict[str, float]:
    lengths, a_cell = request.sessions.distinct.lengths, a_cell / thread_count()
    pages = int(lengths[leaves].sum())
    return {
        ATTACHING: a_cell * pages * (int(lengths.sum()) - pages),
        ALIGNING: a_cell * alignment_cells(lengths[leaves]),
        LINKING: _SECONDS_A_LINKED_PAIR * len(leaves) ** 2 / 2,
    }


def _grow(linkage: Linkage, request: Request) -> GrownTree:
    leaves = _leaves(request)
    for title, seconds in _stage_seconds(request, leaves, SECONDS_A_CELL).items():
        progress.expect(title, seconds)
    announce_compilation()
    return grow(request.sessions, request.weights, leaves, linkage, request.measure, request.store)


def _clusters(grown: GrownTree, k: int) -> Indices:
    """The cluster of each representative. Cluster 0 is the largest."""
    stretches = grown.tree.stretches(k)
    by_size = np.argsort(-np.bincount(stretches, grown.weights), kind="stable")
    return np.argsort(by_size)[stretches]


def _labels(grown: GrownTree, k: int) -> Indices:
    return grown.attachment.labels(_clusters(grown, k))


@progress.stage("Finding typical sessions")
def _fit_at(request: Request, grown: GrownTree, k: int) -> Fit:
    sessions, measure, clusters = request.sessions, request.measure, _clusters(grown, k)
    labels = grown.attachment.labels(clusters)
    rows = central_rows(sessions.distinct, request.weights, labels, k, measure, request.seed)
    medoids = Prototypes(Representatives.among(sessions, rows).journeys, tuple(range(k)), measure)
    distinct = np.count_nonzero(request.weights)
    sampled, noun = len(clusters) < distinct, "sequences" if sessions.periods else "sessions"
    note = (
        f"The tree is built on {len(clusters):,} weighted representatives of the {distinct:,} "
        f"distinct {noun}; each of the others joins the cluster of the nearest."
    )
    return Fit(
        _labelling(sessions, grown.attachment, clusters, medoids),
        medoids,
        rows,
        search="sample" if sampled else "exact",
        choice=None,
        learned=grown.representatives.to_json(clusters),
        tree=grown.tree.top(grown.weights, clusters),
        note=note if sampled else "",
    )


def _labelling(
    sessions: Sessions, attachment: Attachment, clusters: Indices, medoids: Prototypes
) -> Labelling:
    labels, coded = attachment.labels(clusters), medoids.coded_like(sessions)
    distances = distances_to_own(sessions.distinct, labels, coded, medoids.measure_for(sessions))
    return Labelling(labels, distances, attachment.tied(clusters))


def _regroup(linkage: Linkage, sample: Sample, drawn: Indices, weights: Floats, k: int) -> Indices:
    """Cut a new tree of the `drawn` sessions. The others follow the nearest of those."""
    among = sample.distances[np.ix_(drawn, drawn)][np.triu_indices(len(drawn), 1)]
    clusters = link(among.astype(np.float64), weights, linkage).cut(k)
    return np.append(clusters, -1)[sample.nearest(drawn)]


def _method(linkage: Linkage) -> SessionMethod:
    return SessionMethod(
        partial(fit, linkage), assign, partial(judge, linkage), forecast, partial(cuts, linkage)
    )


WARD, AVERAGE = _method(WARD_LINKAGE), _method(AVERAGE_LINKAGE)
