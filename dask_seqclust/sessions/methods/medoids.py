"""The method `medoids`: each session joins the nearest of k real sessions."""

import numpy as np

from dask_seqclust.runtime.store import open_store
from dask_seqclust.runtime.tasks import TaskGroup, gather
from dask_seqclust.sessions.cluster.medoids.assignment import assign
from dask_seqclust.sessions.cluster.medoids.exact import exact_search
from dask_seqclust.sessions.cluster.medoids.plan import Plan
from dask_seqclust.sessions.cluster.medoids.problem import Problem
from dask_seqclust.sessions.cluster.medoids.prototypes import Prototypes
from dask_seqclust.sessions.cluster.medoids.sampled import sampled_search
from dask_seqclust.sessions.matrix.build import announce_compilation, beside
from dask_seqclust.sessions.methods.interface import Fit, Request, SessionMethod
from dask_seqclust.sessions.methods.judging import quality_task
from dask_seqclust.sessions.quality.choose_k import choose_k


def plan_search(request: Request) -> Plan:
    """Over the distinct sessions that weigh anything."""
    distinct, rows = request.sessions.distinct, np.flatnonzero(request.weights)
    distinct = distinct if len(rows) == len(distinct) else distinct.take(rows)
    problem = Problem(distinct, request.weights[rows], request.measure)
    return Plan.of(problem, 0 if request.k == "auto" else int(request.k), request.search)


def fit(request: Request) -> Fit:
    with beside(request.measure):
        return _fit(request)


def _fit(request: Request) -> Fit:
    plan = plan_search(request)
    plan.check_fits()
    store, problem, choice = open_store(request.store), plan.problem, None
    announce_compilation()
    plan.expect()
    if not plan.k:
        arguments = problem.sessions, problem.weights, problem.measure, request.seed
        [choice] = gather([TaskGroup("choose-k").call(choose_k, *arguments)], "Choosing k")
    k, rng = choice.k if choice else plan.k, np.random.default_rng(request.seed)
    if plan.search == "exact":
        chosen = exact_search(problem, k, rng, store)
    else:
        chosen = sampled_search(problem, k, rng)
    # The medoids are ascending, and that canonical order breaks ties.
    sessions, rows = request.sessions, np.flatnonzero(request.weights)[chosen]
    found = assign(sessions.distinct, sessions.distinct.take(rows), request.measure)
    sizes = np.bincount(found.nearest, request.weights * ~found.outlier, k)
    by_size = np.argsort(-sizes, kind="stable")
    clusters, medoids = np.argsort(by_size), (sessions.journey(row) for row in rows[by_size])
    prototypes = Prototypes(tuple(map(tuple, medoids)), tuple(clusters.tolist()), request.measure)
    return Fit(found.labelling(clusters), prototypes, rows[by_size], plan.search, choice)


def forecast(request: Request, other_seconds: float) -> str:
    return plan_search(request).describe(other_seconds)


MEDOIDS = SessionMethod(
    fit, lambda medoids, _, new: medoids.assign(new), quality_task, forecast, literal=True
)
