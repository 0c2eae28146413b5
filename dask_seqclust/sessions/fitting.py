"""Runs a method on prepared sessions, and makes the model and the result of its fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from dask.delayed import Delayed

from dask_seqclust.runtime import progress
from dask_seqclust.runtime.tasks import TaskGroup, gather, keep
from dask_seqclust.sessions.answers import SessionClusters, SessionModel
from dask_seqclust.sessions.assigning import medoid_distances, relabelled
from dask_seqclust.sessions.cluster.labelling import Labelling
from dask_seqclust.sessions.cluster.medoids.prototypes import Prototypes
from dask_seqclust.sessions.compare.census import take_census
from dask_seqclust.sessions.describe.description import DESCRIBING, Description, describe, names_of
from dask_seqclust.sessions.describe.placement import Placement
from dask_seqclust.sessions.describe.rules import Grouped, NameRule
from dask_seqclust.sessions.matrix.build import beside
from dask_seqclust.sessions.methods import method_named
from dask_seqclust.sessions.methods.interface import Fit, Request
from dask_seqclust.sessions.methods.ranges import try_range
from dask_seqclust.sessions.model.prediction import NextPages
from dask_seqclust.sessions.model.stored import StoredCluster, Within, name_check
from dask_seqclust.sessions.prepare.screening import Screening
from dask_seqclust.sessions.prepare.veil import HIDDEN, Veil
from dask_seqclust.sessions.quality.discrepancy import analyse_discrepancy
from dask_seqclust.sessions.quality.indices import KRange
from dask_seqclust.sessions.read.pages.naming import page_names
from dask_seqclust.sessions.read.selection import column_named
from dask_seqclust.sessions.wording import counted

# Rough costs of all that follows the fit: a fixed part, the tables, and the distinct sessions.
REPORT_SECONDS, SESSIONS_A_SECOND, PAGES_A_SECOND = 0.4, 2e6, 2e6


@dataclass(frozen=True, eq=False)
class SessionJob:
    """A clustering that has been checked, and is ready to run."""

    method: str
    request: Request
    ks: Sequence[int] | None
    screening: Screening
    veil: Veil | None
    columns: Sequence[pl.Series]
    keep_single_page: bool
    weight_column: str | None
    within: Within | None

    def forecast(self, seconds_so_far: float) -> str:
        """What `run` and its report would take, on top of the time spent on reading."""
        others = seconds_so_far + self._answer_seconds + self.writing_seconds
        return method_named(self.method).forecast(self.request, others)

    def run(self) -> SessionClusters:
        method = method_named(self.method)
        progress.expect(DESCRIBING, self._answer_seconds)
        with beside(self.request.measure):
            if self.ks is None:
                fit, k_range = method.fit(self.request), None
            else:
                fit, k_range = try_range(method, self.request, self.ks)
            if self._sees_hidden_pages and self._has_private_medoid(fit):
                return self._on_veiled_sessions().run()
            return self._answers(fit, k_range)

    @property
    def _sees_hidden_pages(self) -> bool:
        return self.veil is not None and self.request.sessions is not self.screening.compared

    def _has_private_medoid(self, fit: Fit) -> bool:
        """Veiled, such a medoid would match too little to keep its cluster."""
        shown = {*self.screening.sessions.pages}
        medoids = fit.prototypes.medoids
        return any(2 * sum(page in shown for page in pages) <= len(pages) for pages in medoids)

    def _on_veiled_sessions(self) -> "SessionJob":
        journeys, weights = self.screening.compared, self.screening.compared_weights
        measure = self.request.measure.learn(journeys, weights)
        request = replace(self.request, sessions=journeys, weights=weights, measure=measure)
        return replace(self, request=request)

    @property
    def writing_seconds(self) -> float:
        return REPORT_SECONDS + len(self.screening.read) / SESSIONS_A_SECOND

    @property
    def _answer_seconds(self) -> float:
        read = self.screening.read
        here = len(read) / SESSIONS_A_SECOND + len(read.distinct.codes) / PAGES_A_SECOND
        return max(here, method_named(self.method).judging_seconds(self.request))

    @progress.stage(DESCRIBING)
    def _answers(self, fit: Fit, k_range: KRange | None) -> SessionClusters:
        method, screening = method_named(self.method), self.screening
        prototypes, labelling = self._as_shown(fit)
        placement = Placement(screening, len(prototypes.medoids), labelling)
        # The workers judge the clusters while they are described here.
        tasks = [method.judge(self.request, fit), medoid_distances(prototypes), *self._tests()]
        under_way = keep(tasks, wait=False)
        found = describe(placement, screening.goals, self.columns, prototypes.measure)
        grouped = Grouped.of(placement)
        *profiles, outliers = found.profiles
        rules, names = _named(found, grouped, prototypes)
        named = zip(names, profiles, prototypes.medoids, rules, strict=True)
        census = take_census(placement, [profile.usual_pages for profile in profiles], found.goals)
        next_pages = NextPages.learn(screening.sessions, placement.labels)
        quality, apart, *discrepancies = gather(under_way)
        model = SessionModel(
            clusters=tuple(
                StoredCluster(at, name, profile.size, medoid, rule, name_check(name))
                for at, (name, profile, medoid, rule) in enumerate(named)
            ),
            method=self.method,
            tie_order=prototypes.tie_order,
            outliers=outliers.size,
            weighted_shares=tuple(placement.shares.tolist()) if self.weight_column else (),
            loss=placement.loss,
            search=fit.search,
            weakness=quality.reason if quality.weak_structure else None,
            measure=prototypes.measure.to_json(),
            keep_single_page=self.keep_single_page,
            weight_column=self.weight_column,
            goals=screening.goals,
            where=tuple(screening.read.reading.get("where", ())),
            veiled=self.veil is not None,
            compares_veiled=self.veil is not None and not self._sees_hidden_pages,
            rules=dict(screening.read.rules),
            census=census,
            learned=dict(fit.learned),
            steps=next_pages.to_json(),
            within=self.within,
        )
        return SessionClusters(
            **vars(found),
            model=model,
            claims=grouped.claims(rules),
            medoid_distances=apart,
            quality=quality,
            choice=fit.choice,
            seed=self.request.seed,
            tree=fit.tree,
            k_range=k_range and self._range_as_shown(k_range, labelling),
            discrepancies=discrepancies,
            notes=[*[fit.note] * bool(fit.note), *self._notes()],
        )

    def _tests(self) -> list[Delayed]:
        """For each column, a task for how much of the discrepancy it explains."""
        request, screening, test = self.request, self.screening, TaskGroup("test-covariate")
        compared, given = screening.is_compared, screening.given_weights
        weights, how = None if given is None else given[compared], (request.measure, request.seed)
        values = (column_named(screening.read, c.name).alias(c.name) for c in self.columns)
        return [
            test.call(analyse_discrepancy, request.sessions, some.filter(compared), weights, *how)
            for some in values
        ]

    def _range_as_shown(self, tried: KRange, labelling: Labelling) -> KRange:
        rows = self.request.sessions.rows[self.screening.compared.firsts]
        labels = {k: found[rows] for k, found in tried.labels.items()}
        return replace(tried, labels=labels | {tried.k: labelling.labels})

    def _as_shown(self, fit: Fit) -> tuple[Prototypes, Labelling]:
        """A method that saw hidden pages gives them up: in its medoids they match nothing."""
        screening, prototypes, labelled = self.screening, fit.prototypes, self.request.sessions
        if not (self.veil and self._sees_hidden_pages):
            return prototypes, relabelled(fit.labelling, labelled, screening.compared)
        read, veil = screening.read, self.veil
        shown = (tuple(veil.names(page_names(pages, read.rules))) for pages in prototypes.medoids)
        prototypes, journeys = replace(prototypes, medoids=tuple(shown)), screening.journeys(read)
        labelling = method_named(self.method).assign(prototypes, fit.learned, journeys)
        return prototypes, relabelled(labelling, journeys, screening.compared)

    def _notes(self) -> list[str]:
        read = self.screening.read
        held = {read.pages[code] for code in np.flatnonzero(np.bincount(read.distinct.codes))}
        hidden = len(held - {*self.screening.sessions.pages})
        note = (
            f"What only one visitor had is hidden, as {HIDDEN}, in {counted(hidden, 'page name')}."
        )
        return [note] if hidden else []


def _named(
    found: Description, grouped: Grouped, prototypes: Prototypes
) -> tuple[Sequence[NameRule | None], list[str]]:
    """Each cluster's rule and name. Of a matrix's rows, nothing is known but their numbers."""
    if prototypes.measure.metric.pairwise:
        return [None] * found.placement.k, [f"Around {row}" for [row] in prototypes.medoids]
    rules = grouped.rules(found.placement.k)
    return rules, names_of(rules, grouped, found.profiles[:-1])
