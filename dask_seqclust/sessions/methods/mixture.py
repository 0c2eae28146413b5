"""The method `mixture`: each session joins the cluster whose pages and steps make it likeliest."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from dask.delayed import Delayed

from dask_seqclust.errors import InputError
from dask_seqclust.runtime import progress
from dask_seqclust.runtime.tasks import TaskGroup, thread_count
from dask_seqclust.sessions.cluster.centres import central_rows, distances_to_own
from dask_seqclust.sessions.cluster.labelling import Labelling
from dask_seqclust.sessions.cluster.medoids.prototypes import Prototypes
from dask_seqclust.sessions.cluster.mixture import search, tasks
from dask_seqclust.sessions.cluster.mixture.clues import Clues
from dask_seqclust.sessions.cluster.mixture.counts import Sums
from dask_seqclust.sessions.cluster.mixture.model import Likeliest, Mixture, read_mixture
from dask_seqclust.sessions.cluster.sampling import draw
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.methods import medoids
from dask_seqclust.sessions.methods.interface import Fit, Request, SessionMethod
from dask_seqclust.sessions.methods.judging import quality_task
from dask_seqclust.sessions.quality import held_out
from dask_seqclust.sessions.quality.choose_k import LARGEST_K, KChoice, KScore
from dask_seqclust.sessions.quality.silhouettes import affordable
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

_FIRST_STEP_SESSIONS = 1_000
_CENTRING = "Finding typical sessions"
_SECONDS_A_PAGE = {tasks.REFINING: 0.5e-6, _CENTRING: 0.5e-6}
_SECONDS_A_SAMPLED_PAGE = 5e-6


def fit(request: Request) -> Fit:
    if request.measure.metric.pairwise:
        raise InputError("a mixture needs sessions, not their distances; use --method=medoids")
    sessions, weights = request.sessions, _in_sessions(request.weights)
    for title, seconds in _expected_seconds(request).items():
        progress.expect(title, seconds)
    first = medoids.fit(_first_step(request))
    with progress.stage("Counting pages and steps"):
        clues = Clues.learn(sessions.pages, sessions.distinct, weights)
        recoded = clues.recode(sessions.pages, sessions.distinct)
        parts = tasks.Parts.of(clues, recoded)
    start, choice = _search(request, clues, recoded, weights, first.labelling.labels)
    mixture = tasks.refine(parts, weights, start)
    with progress.stage(_CENTRING):
        places = tasks.place(parts, mixture)
        while choice and 0 < len(used := _used(places, weights)) < len(mixture.shares):
            places = tasks.place(parts, mixture := mixture.only(used))
        k, labels = len(mixture.shares), _filled(places, sessions.distinct, weights, mixture)
        clusters = np.argsort(np.argsort(-np.bincount(labels + 1, weights, k + 1)[1:], stable=True))
        labels = np.append(clusters, -1)[labels]
        rows = central_rows(sessions.distinct, weights, labels, k, request.measure, request.seed)
        journeys = tuple(tuple(sessions.journey(row)) for row in rows)
        prototypes = Prototypes(journeys, tuple(clusters.tolist()), request.measure)
        labelling = _labelling(prototypes, places, sessions)
    in_full = np.count_nonzero(weights) <= search.SAMPLE_SESSIONS and request.search != "sample"
    how = (
        "exact" if request.search == "exact" or (in_full and first.search == "exact") else "sample"
    )
    return Fit(
        labelling, prototypes, rows, how, choice and _worded(choice, k), mixture.to_json(clues)
    )


def assign(prototypes: Prototypes, learned: Mapping[str, Any], sessions: Sessions) -> Labelling:
    return _labelling(prototypes, tasks.place(*_prepared(prototypes, learned, sessions)), sessions)


def probabilities(prototypes: Prototypes, learned: Mapping[str, Any], sessions: Sessions) -> Floats:
    """A row for each distinct session, and a column for each cluster."""
    parts, mixture = _prepared(prototypes, learned, sessions)
    found = np.concatenate(parts.each("weigh-clusters", Mixture.probabilities, mixture))
    labels = np.append(prototypes.tie_order, -1)[tasks.place(parts, mixture).components]
    by_cluster: Floats = found[:, np.argsort(prototypes.tie_order)]
    for row, cluster in _strayed_medoids(prototypes, sessions, labels):
        by_cluster[row] = np.arange(len(prototypes.medoids)) == cluster
    return by_cluster


def log_likelihoods(
    prototypes: Prototypes, learned: Mapping[str, Any], sessions: Sessions
) -> Floats:
    """Of each distinct session's known pages and steps."""
    parts, mixture = _prepared(prototypes, learned, sessions)
    return np.concatenate(parts.each("score-sessions", Mixture.log_likelihoods, mixture))


def judge(request: Request, fit: Fit) -> Delayed:
    sessions, weights, seed = request.sessions, _in_sessions(request.weights), request.seed
    labelled = weights, sessions.weights.astype(float), fit.labelling.labels, len(fit.medoid_rows)
    whole = held_out.Clustered(sessions.pages, sessions.distinct, *labelled)
    sample = TaskGroup("send-sample").hold(whole.thinned(np.random.default_rng(seed)))
    refit, seeds = TaskGroup("cluster-afresh"), range(seed, seed + held_out.RESAMPLES)
    overlaps = [refit.call(held_out.resampled_overlaps, sample, each) for each in seeds]
    gains, sum_up = refit.call(held_out.compare_with_chance, sample, seed), TaskGroup("judge")
    stabilities: Any = sum_up.call(np.mean, overlaps, 0)
    quality = quality_task(request, fit, stabilities=stabilities)
    return sum_up.call(held_out.with_verdict, quality, gains)


def forecast(request: Request, other_seconds: float) -> str:
    seconds = other_seconds + sum(_expected_seconds(request).values())
    return medoids.forecast(_first_step(request), seconds)


def _in_sessions(weights: Floats) -> Floats:
    """Scaled up if most are under 1, so that the usual distinct session counts as one."""
    return weights / min(1.0, float(np.median(weights[weights > 0])))


def _first_step(request: Request) -> Request:
    """k-medoids, as one of the runs. A sample will do, unless the user says how to search."""
    weights = request.weights
    if request.search == "auto" and request.store is None:
        length = np.average(request.sessions.distinct.lengths, weights=weights)
        size = affordable(_FIRST_STEP_SESSIONS, length)
        rows, stands_for = draw(weights, size, np.random.default_rng(request.seed))
        weights = np.bincount(rows, stands_for, len(weights)).astype(np.float64)
    return replace(
        request, weights=weights, k=min(search.GROUPS[0], int(np.count_nonzero(weights)))
    )


def _expected_seconds(request: Request) -> dict[str, float]:
    distinct, threads = request.sessions.distinct, thread_count()
    sampled = len(distinct.codes) * min(1, search.SAMPLE_SESSIONS / len(distinct))
    stages = {title: cost * len(distinct.codes) for title, cost in _SECONDS_A_PAGE.items()}
    stages[tasks.SEARCHING] = _SECONDS_A_SAMPLED_PAGE * sampled
    return {title: seconds / threads for title, seconds in stages.items()}


def _search(
    request: Request, clues: Clues, recoded: Ragged, weights: Floats, first: Indices
) -> tuple[Sums, KChoice | None]:
    """The clusters of a sample, and how their number was chosen."""
    rng, auto = np.random.default_rng(request.seed), request.k == "auto"
    rows, evidence = search.sample(clues, recoded, weights, rng)
    distinct = np.unique(rows)
    most = max(1, min(LARGEST_K, len(distinct))) if auto else int(request.k)
    ks = range(min(2, most) if auto else most, most + 1)
    labels, k, tried = np.zeros(len(rows), np.int64), ks[0], list[search.TriedK]()
    if len(distinct) > 1 and most > 1:
        runs = search.plan_runs(evidence, ks[0], rng)
        labels, k, tried = tasks.search_sample(evidence, runs, first[rows], ks, request.seed)
    scores = tuple(KScore(one.k, None, None, one.score, one.gain, one.agreement) for one in tried)
    sampled = len(distinct) < np.count_nonzero(weights) and len(rows) > search.SCORED_SESSIONS
    choice = KChoice(k, "", scores, len(distinct), bool(sampled)) if auto else None
    return Sums.of(evidence, labels, k, search.stands_for(rows, weights)), choice


def _worded(choice: KChoice, k: int) -> KChoice:
    if not choice.tried:
        reason = f"Too few different sessions share a page to try more than {k}."
        return replace(choice, k=k, reason=reason)
    best = next(one for one in choice.tried if one.k == choice.k)
    reason = (
        f"Of 2 to {choice.tried[-1].k} clusters, {choice.k} tell most about a session's pages for "
        f"their number, and independent runs agree on {best.agreement:.0%} of the sessions."
    )
    if k < choice.k:
        reason += f" With all sessions placed, {k} remain."
    return replace(choice, k=k, reason=reason)


def _used(places: Likeliest, weights: Floats) -> Indices:
    return np.unique(places.components[(places.components >= 0) & (weights > 0)])


def _filled(places: Likeliest, distinct: Ragged, weights: Floats, mixture: Mixture) -> Indices:
    """A component that no session finds likeliest takes the one that is least sure of its own."""
    labels, k = places.components.copy(), len(mixture.shares)
    members = np.bincount(labels[(weights > 0) & (labels >= 0)], minlength=k)
    rows = np.lexsort([-weights, places.probabilities, distinct.lengths == 0])
    spare = (row for row in rows[weights[rows] > 0] if labels[row] < 0 or members[labels[row]] > 1)
    for empty in np.flatnonzero(members == 0):
        row = next(spare)
        members[labels[row]] -= labels[row] >= 0
        labels[row] = empty
    return labels


def _prepared(
    prototypes: Prototypes, learned: Mapping[str, Any], sessions: Sessions
) -> tuple[tasks.Parts, Mixture]:
    clues, mixture = read_mixture(learned, len(prototypes.medoids))
    return tasks.Parts.of(clues, clues.recode(sessions.pages, sessions.distinct)), mixture


def _labelling(prototypes: Prototypes, places: Likeliest, sessions: Sessions) -> Labelling:
    """The components are in the order in which their clusters win ties."""
    labels = np.append(prototypes.tie_order, -1)[places.components]
    sureness, tied = places.probabilities.copy(), places.tied.copy()
    for row, cluster in _strayed_medoids(prototypes, sessions, labels):
        labels[row], sureness[row], tied[row] = cluster, 1, False
    coded = prototypes.coded_like(sessions)
    distances = distances_to_own(sessions.distinct, labels, coded, prototypes.measure_for(sessions))
    return Labelling(labels, distances, tied, sureness)


def _strayed_medoids(
    prototypes: Prototypes, sessions: Sessions, labels: Indices
) -> list[tuple[int, int]]:
    """The rows and clusters of medoids that `labels` put elsewhere. Each stays in its own."""

    def key(row: int) -> tuple[int, tuple[str, ...]]:
        return len(sessions.distinct[row]), tuple(sessions.journey(row))

    rows, strayed = range(len(sessions.distinct)), []
    for cluster, medoid in enumerate(prototypes.medoids):
        row = bisect_left(rows, (len(medoid), medoid), key=key)
        if row in rows and key(row)[1] == medoid and labels[row] != cluster:
            strayed.append((row, cluster))
    return strayed


MIXTURE = SessionMethod(fit, assign, judge, forecast)
