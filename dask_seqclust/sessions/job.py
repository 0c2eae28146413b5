"""From sessions to answers: set some aside, cluster or assign the rest, and describe them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import polars as pl
from dask.delayed import Delayed

from dask_seqclust.errors import InputError
from dask_seqclust.runtime.tasks import TaskGroup, gather, keep
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids.prototypes import Prototypes
from dask_seqclust.sessions.collection import Sessions, SessionsLike, as_sessions
from dask_seqclust.sessions.describe import breakdowns
from dask_seqclust.sessions.describe.names import name_clusters
from dask_seqclust.sessions.describe.placement import Placement, Screening, screen
from dask_seqclust.sessions.describe.profiles import profile_clusters
from dask_seqclust.sessions.methods import DEFAULT_METHOD, METHODS
from dask_seqclust.sessions.methods.interface import Request
from dask_seqclust.sessions.model.prediction import NextPages
from dask_seqclust.sessions.model.stored import StoredModel
from dask_seqclust.sessions.read.pages.naming import apply_rules
from dask_seqclust.sessions.results import summary
from dask_seqclust.sessions.results.findings import Findings
from dask_seqclust.sessions.wording import html_table

if TYPE_CHECKING:
    import pandas as pd

# Rough costs of all that follows the fit: a fixed part, the tables, and the distinct sessions.
ANSWER_SECONDS, SESSIONS_A_SECOND, PAGES_A_SECOND = 1.0, 3e6, 3e6


class SessionModel(StoredModel):
    """What a run learned, to keep as `model.json` and use on new sessions."""

    @cached_property
    def prototypes(self) -> Prototypes:
        return Prototypes(self.medoids, self.tie_order, Measure(**self.measure))

    def assign(
        self, sessions: SessionsLike, *, goal: str | None = None, by: str | Sequence[str] = ()
    ) -> "SessionClusters":
        """Give each session its cluster, or -1. The options are `cluster_sessions`'s."""
        sessions = as_sessions(sessions)
        if sessions.rules != self.rules:
            sessions = apply_rules(sessions, self.rules)
        screening = screen(sessions, self.keep_single_page)
        if goal is not None:
            # That nobody reached a known goal this time is an answer, not a mistake.
            goal = breakdowns.find_goal(goal, [*sessions.pages, *self.next_pages.pages], self.rules)
        columns = _columns(sessions, by)
        labelling = METHODS[DEFAULT_METHOD].assign(self.prototypes, {}, screening.compared)
        placement = Placement(screening, len(self.medoids), labelling)
        profiles = profile_clusters(placement, self.medoids)
        [apart] = gather([_medoid_distances(self.prototypes)])
        found = _breakdowns(placement, goal, columns)
        return SessionClusters(self, placement, profiles, apart, **found)


@dataclass(frozen=True, eq=False, repr=False)
class SessionClusters(Findings):
    """The result of `cluster_sessions`, or of a model's `assign`."""

    model: SessionModel

    @property
    def assignments(self) -> "pd.DataFrame":
        """A row for every session, as in `assignments.parquet`."""
        return self.placement.sessions.indexed(self.placement.table())

    @property
    def tables(self) -> "dict[str, pd.DataFrame]":
        """The tables that `--csv` writes beside the assignments, by name."""
        return {name: table.to_pandas() for name, table in summary.tables(self).items()}

    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        return summary.document(self)

    def describe(self) -> str:
        """What the command prints."""
        return summary.terminal_text(self)

    def __repr__(self) -> str:
        return f"<{summary.headline(self)}>"

    def _repr_html_(self) -> str:
        columns, *rows = summary.overview(self)
        return html_table(summary.headline(self), columns, rows)


def cluster_sessions(
    sessions: SessionsLike,
    k: int | Literal["auto"] = "auto",
    *,
    keep_single_page: bool = False,
    goal: str | None = None,
    by: str | Sequence[str] = (),
    seed: int = 0,
    metric: str = "sabdm",
    match: float = 2,
    mismatch: float = -1,
    gap: float = -1,
    border: str = "paper",
    search: str = "auto",
    store: str | None = None,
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
    metric, match, mismatch, gap, border, search, store
        As for `SessionKMedoids`.
    """
    sessions, method = as_sessions(sessions), METHODS[DEFAULT_METHOD]
    screening = _screen_for_clustering(sessions, keep_single_page)
    if goal is not None:
        goal = breakdowns.find_goal(goal, sessions.pages, sessions.rules)
    columns, compared = _columns(sessions, by), screening.compared
    measure = Measure(metric, match, mismatch, gap, border)
    request = Request(compared, compared.weights.astype(float), k, measure, search, seed, store)
    fit = method.fit(request)
    medoids = fit.prototypes.medoids
    placement = Placement(screening, len(medoids), fit.labelling)
    # The workers judge the clusters while they are described here.
    under_way = keep([method.judge(request, fit), _medoid_distances(fit.prototypes)], wait=False)
    profiles = profile_clusters(placement, medoids)
    model = SessionModel(
        names=tuple(name_clusters(medoids, [profile.medoid_pages for profile in profiles[:-1]])),
        medoids=medoids,
        sizes=tuple(profile.size for profile in profiles[:-1]),
        outliers=profiles[-1].size,
        loss=placement.loss,
        search=fit.search,
        tie_order=fit.prototypes.tie_order,
        measure=asdict(measure),
        keep_single_page=keep_single_page,
        rules=dict(sessions.rules),
        next_pages=NextPages.learn(sessions, placement.labels),
    )
    found = _breakdowns(placement, goal, columns)
    quality, apart = gather(under_way)
    return SessionClusters(
        model, placement, profiles, apart, **found, quality=quality, choice=fit.choice, seed=seed
    )


def describe_plan(
    sessions: Sessions, seconds_so_far: float, keep_single_page: bool, **request: Any
) -> str:
    """What `cluster_sessions` and its report would take, on top of the time spent on reading."""
    compared = _screen_for_clustering(sessions, keep_single_page).compared
    answers = len(sessions) / SESSIONS_A_SECOND + len(sessions.distinct.codes) / PAGES_A_SECOND
    asked = Request(compared, compared.weights.astype(float), **request)
    return METHODS[DEFAULT_METHOD].forecast(asked, seconds_so_far + ANSWER_SECONDS + answers)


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
