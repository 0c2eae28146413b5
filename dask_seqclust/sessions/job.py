"""From sessions to answers: set some aside, cluster or assign the rest, and describe them."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Literal

import polars as pl
from dask.delayed import Delayed

from dask_seqclust.errors import InputError
from dask_seqclust.runtime.tasks import TaskGroup, gather, keep
from dask_seqclust.sessions import breakdowns
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.collection import Sessions, SessionsLike, as_sessions
from dask_seqclust.sessions.estimator import SessionKMedoids
from dask_seqclust.sessions.model import SessionModel
from dask_seqclust.sessions.naming import name_clusters
from dask_seqclust.sessions.placement import Placement, Screening, screen
from dask_seqclust.sessions.prediction import NextPages
from dask_seqclust.sessions.profiles import profile_clusters
from dask_seqclust.sessions.prototypes import Prototypes
from dask_seqclust.sessions.quality import measure_quality
from dask_seqclust.sessions.read import apply_rules
from dask_seqclust.sessions.results import SessionClusters

# Rough costs of all that follows the fit: a fixed part, the tables, and the distinct sessions.
ANSWER_SECONDS, SESSIONS_A_SECOND, PAGES_A_SECOND = 1.0, 3e6, 3e6


def cluster_sessions(
    sessions: SessionsLike,
    k: int | Literal["auto"] = "auto",
    *,
    keep_single_page: bool = False,
    goal: str | None = None,
    by: str | Sequence[str] = (),
    seed: int = 0,
    **options: Any,
) -> SessionClusters:
    """Cluster sessions, name the clusters and describe them, as `sessions cluster` does.

    Parameters
    ----------
    sessions
        What `read_sessions` returns, or any lists of pages.
    k
        The number of clusters, or "auto" to choose it.
    keep_single_page
        Also cluster the sessions that never leave one page.
    goal
        A page. Each cluster gets the share of its sessions that reach it.
    by
        Columns to break the clusters down by. Keep them with `read_sessions(keep_columns=...)`.
    seed
        The same sessions, options and seed give the same clusters.
    **options
        For `SessionKMedoids`: `metric`, `match`, `mismatch`, `gap`, `border`, `search`, `store`.
    """
    sessions = as_sessions(sessions)
    screening = _screen_for_clustering(sessions, keep_single_page)
    if goal is not None:
        goal = breakdowns.find_goal(goal, sessions.pages, sessions.rules)
    columns = _columns(sessions, by)

    compared = screening.compared
    fit = SessionKMedoids(n_clusters=k, random_state=seed, **options).fit(compared)
    placement = Placement.of(screening, fit.n_clusters_, fit.labels_, fit.distances_)
    # The workers measure the clusters while they are described here.
    clustered = compared.distinct, compared.weights, placement.row_labels
    measuring = TaskGroup("measure-quality").call(
        measure_quality, *clustered, compared.rows[fit.medoid_indices_], fit.measure_, seed
    )
    under_way = keep([measuring, _medoid_distances(fit.prototypes_)], wait=False)
    *profiles, outliers = profile_clusters(placement, fit.medoids_)
    model = SessionModel(
        names=tuple(name_clusters(fit.medoids_, [profile.medoid_pages for profile in profiles])),
        medoids=tuple(map(tuple, fit.medoids_)),
        sizes=tuple(profile.size for profile in profiles),
        outliers=outliers.size,
        loss=float(fit.inertia_),
        search=fit.search_,
        tie_order=tuple(map(int, fit.tie_order_)),
        measure=asdict(fit.measure_),
        keep_single_page=keep_single_page,
        rules=dict(sessions.rules),
        next_pages=NextPages.learn(sessions, placement.labels),
    )
    found = _breakdowns(placement, goal, columns)
    quality, medoid_distances = gather(under_way)
    return SessionClusters(
        model,
        placement,
        (*profiles, outliers),
        medoid_distances,
        float(fit.tied_share_),
        **found,
        quality=quality,
        choice=fit.choice_,
        seed=seed,
    )


def describe_plan(
    sessions: Sessions,
    seconds_so_far: float,
    *,
    k: int | Literal["auto"],
    keep_single_page: bool,
    seed: int,
    **options: Any,
) -> str:
    """What `cluster_sessions` and its report would take, on top of the time spent on reading."""
    compared = _screen_for_clustering(sessions, keep_single_page).compared
    plan = SessionKMedoids(n_clusters=k, random_state=seed, **options).plan(compared)
    answers = ANSWER_SECONDS + len(sessions) / SESSIONS_A_SECOND
    return plan.describe(seconds_so_far + answers + len(sessions.distinct.codes) / PAGES_A_SECOND)


def assign_sessions(
    model: SessionModel, sessions: SessionsLike, goal: str | None, by: str | Sequence[str]
) -> SessionClusters:
    sessions = as_sessions(sessions)
    if sessions.rules != model.rules:
        sessions = apply_rules(sessions, model.rules)
    screening = screen(sessions, model.keep_single_page)
    if goal is not None:
        # That nobody reached a known goal this time is an answer, not a mistake.
        goal = breakdowns.find_goal(goal, [*sessions.pages, *model.next_pages.pages], model.rules)
    columns = _columns(sessions, by)

    found = model.prototypes.assign(screening.compared)
    placement = Placement.of(screening, len(model.medoids), found.labels, found.distances)
    return SessionClusters(
        model,
        placement,
        tuple(profile_clusters(placement, model.medoids)),
        gather([_medoid_distances(model.prototypes)])[0],
        float(found.tied.sum() / max(len(found.tied), 1)),
        **_breakdowns(placement, goal, columns),
    )


def _medoid_distances(prototypes: Prototypes) -> Delayed:
    medoids = as_sessions(prototypes.medoids)
    coded = medoids.distinct.take(medoids.rows)
    return TaskGroup("compare-medoids").call(Measure.distances, prototypes.measure, coded, coded)


def _screen_for_clustering(sessions: Sessions, keep_single_page: bool) -> Screening:
    screening = screen(sessions, keep_single_page)
    if not len(screening.compared):
        aside = screening.describe_set_aside()
        hint = "; --keep-single-page clusters single-page ones" * ("single-page" in aside)
        raise InputError(f"no session is left to cluster ({aside or 'none was given'}){hint}")
    return screening


def _columns(sessions: Sessions, by: str | Sequence[str]) -> list[pl.Series]:
    names = dict.fromkeys([by] if isinstance(by, str) else by)
    return [breakdowns.showable_values(sessions, name) for name in names]


def _breakdowns(placement: Placement, goal: str | None, columns: list[pl.Series]) -> dict[str, Any]:
    return {
        "goal": None if goal is None else breakdowns.measure_goal(placement, goal),
        "make_ups": tuple(breakdowns.measure_make_up(placement, values) for values in columns),
        "timeline": breakdowns.measure_timeline(placement),
    }
