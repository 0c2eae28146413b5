"""`cluster_sessions`: checks what is asked for, and prepares the sessions for a method."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

from dask_seqclust.errors import InputError
from dask_seqclust.runtime import progress
from dask_seqclust.sessions.align.counts import Conversion
from dask_seqclust.sessions.align.measures import CostsLike, Measure
from dask_seqclust.sessions.answers import SessionClusters
from dask_seqclust.sessions.assigning import scope, under_rules
from dask_seqclust.sessions.collection import Sessions, SessionsLike
from dask_seqclust.sessions.describe.make_up import showable_values
from dask_seqclust.sessions.fitting import SessionJob
from dask_seqclust.sessions.methods import method_for, method_named
from dask_seqclust.sessions.methods.interface import Request
from dask_seqclust.sessions.model.stored import StoredModel, Within
from dask_seqclust.sessions.prepare.funnel import find_goals
from dask_seqclust.sessions.prepare.goals import NEVER, pages_before
from dask_seqclust.sessions.prepare.screening import SINGLE_PAGE, Screening, screen
from dask_seqclust.sessions.prepare.veil import Veil, needs_veil
from dask_seqclust.sessions.read.selection import as_list, narrowed

ClusterCount = int | str | Sequence[int]
Funnels = Sequence[str] | Sequence[Sequence[str]]
OuterCluster = str | tuple[StoredModel | str | os.PathLike[str], int]


@progress.job("Clustering sessions")
def cluster_sessions(
    sessions: SessionsLike,
    k: ClusterCount = "auto",
    *,
    method: str | None = None,
    goal: str | Sequence[str] | None = None,
    funnel: Funnels | None = None,
    by: str | Sequence[str] = (),
    where: str | Sequence[str] = (),
    within: OuterCluster | None = None,
    weight_column: str | None = None,
    keep_single_page: bool = False,
    keep_private: bool = False,
    seed: int = 0,
    metric: str | None = None,
    match: float = 2,
    mismatch: float = -1,
    gap: float = -1,
    border: str = "paper",
    costs: CostsLike = "constant",
    indel: float = 1,
    spell_cost: float = 0.5,
    search: str | None = None,
    store: str | None = None,
) -> SessionClusters:
    """Cluster sessions, name the clusters and describe them, as `sessions cluster` does.

    Parameters
    ----------
    sessions
        What `read_sessions` returns, or any lists of pages. With `metric="precomputed"`, a square
        NumPy or Dask array of distances.
    k
        The number of clusters, "auto" to choose it, or several to try: "2-10", `range(2, 11)`.
    method
        "mixture", "medoids", "ward" or "average". The default is "mixture", or "medoids" if
        `metric`, `search` or `store` is given.
    goal
        A page, an event or a pattern, or several. Sessions are clustered by what they did before
        a goal's funnel, and each cluster gets the share of its sessions that reach the goal.
    funnel
        The pages that lead to the goal, or such a list for each goal. By default they are found.
    by
        Columns to compare the clusters by. Keep them with `read_sessions(keep_columns=...)`.
    where
        Conditions that sessions must meet, such as "device=mobile", "page=/cart" or "entry!=/".
    within
        A model and a cluster's id, or "MODEL:ID": only that cluster's sessions are clustered.
    weight_column
        A column that says how much each session counts.
    keep_single_page
        Also cluster the sessions that never leave one page.
    keep_private
        Show the addresses that only one visitor had.
    seed
        The same sessions, options and seed give the same clusters.
    metric, match, mismatch, gap, border, costs, indel, spell_cost, search, store
        As for `SessionKMedoids`.
    """
    return prepare_job(**locals()).run()


@progress.stage("Preparing sessions")
def prepare_job(
    sessions: SessionsLike,
    *,
    k: ClusterCount,
    method: str | None,
    goal: str | Sequence[str] | None,
    funnel: Funnels | None,
    by: str | Sequence[str],
    where: str | Sequence[str] = (),
    within: OuterCluster | Within | None,
    weight_column: str | None,
    keep_single_page: bool,
    keep_private: bool,
    seed: int,
    metric: str | None,
    search: str | None,
    store: str | None,
    **scoring: Any,
) -> SessionJob:
    method = method_for(method, by_distance=bool(metric or search or store))
    measure, outer = Measure.from_options(metric, **scoring), outer_cluster(within)
    measure, accepted = measure.accept(sessions)
    # Privacy and funnels are judged on all sessions, whichever are then selected.
    selections = scope(accepted, as_list(where), outer)
    given = under_rules(accepted, outer.model.rules, outer.model.pages) if outer else accepted
    ruled, veil = _veiled(given) if needs_veil(given) and not keep_private else (given, None)
    goals = find_goals(ruled, as_list(goal), _funnels(funnel), veil)
    goals = goals or (list(outer.model.goals) if outer else [])
    given, ruled = narrowed(given, selections), narrowed(ruled, selections)
    keep_single_page = keep_single_page or ruled.periods is not None or measure.metric.pairwise
    screening = screen(ruled, keep_single_page, goals, veil, weight_column)
    if _most_convert_from_one_page(screening):
        keep_single_page, screening = True, screen(ruled, True, goals, veil, weight_column)
    _refuse_if_empty(screening)
    columns = [showable_values(ruled, name) for name in as_list(by)]
    measure.check(given, screening.is_compared)
    # A measure's costs go into the model page by page, so it must not see hidden ones.
    as_read = veil and method_named(method).literal and measure.conversion != Conversion.NONE
    journeys = screening.journeys(given) if as_read else screening.compared
    weights = screening.weights_of(journeys)
    measure = measure.learn(journeys, weights)
    least, ks = _cluster_counts(k)
    request = Request(journeys, weights, least, measure, search or "auto", seed, store)
    return SessionJob(
        method, request, ks, screening, veil, columns, keep_single_page, weight_column, outer
    )


def outer_cluster(within: OuterCluster | Within | None) -> Within | None:
    if within is None or isinstance(within, Within):
        return within
    model, cluster = within.rpartition(":")[::2] if isinstance(within, str) else within
    if not model or not str(cluster).isdecimal():
        raise InputError("--within takes a model and a cluster's id, as in out/model.json:3")
    model = model if isinstance(model, StoredModel) else StoredModel.load(os.fspath(model))
    if int(cluster) >= len(model.clusters):
        raise InputError(f"--within: the model's clusters are 0 to {len(model.clusters) - 1}")
    return Within(int(cluster), model)


def _veiled(sessions: Sessions) -> tuple[Sessions, Veil]:
    """The sessions under the rules that a model may keep, so that `assign` reads them alike."""
    veil = Veil.learn(sessions)
    ruled = under_rules(sessions, veil.rules(sessions.rules))
    return ruled, veil if ruled.pages == sessions.pages else Veil.learn(ruled)


def _cluster_counts(k: ClusterCount) -> tuple[Any, Sequence[int] | None]:
    """The k to check, and all that are to be tried if there are several."""
    if isinstance(k, str) and (ends := re.fullmatch(r"(\d+) *[-–:] *(\d+)", k)):
        k = range(int(ends[1]), int(ends[2]) + 1)
    if isinstance(k, str) or not isinstance(k, Iterable):
        return k, None
    ks: list[Any] = list(k)
    return ks[0] if ks else 1, ks


def _funnels(given: Funnels | None) -> list[Sequence[str]]:
    if given is None:
        return []
    if isinstance(given, str):
        return [given.split(",")]
    pages = [step for step in given if isinstance(step, str)]
    return [pages] if len(pages) == len(given) else list(given)


def _most_convert_from_one_page(screening: Screening) -> bool:
    """Then the landing pages are the journeys, and to set them aside would leave no answer."""
    converting = (pages_before(screening.read, goal.page) != NEVER for goal in screening.goals)
    reasons = (screening.reasons[converts] for converts in converting)
    return any(2 * (some == SINGLE_PAGE).sum() > len(some) for some in reasons)


def _refuse_if_empty(screening: Screening) -> None:
    if not screening.is_compared.any():
        aside = screening.describe_set_aside()
        hint = "; --keep-single-page clusters single-page ones" * ("single-page" in aside)
        hint += "; --funnel gives a shorter funnel" * any(goal.funnel for goal in screening.goals)
        raise InputError(f"no session is left to cluster ({aside or 'none was given'}){hint}")
