"""The method `mixture`: each session joins the cluster whose pages and steps make it likeliest."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from dask.delayed import Delayed
from dask.utils import format_bytes

from dask_seqclust.errors import InputError
from dask_seqclust.runtime import progress
from dask_seqclust.runtime.tasks import TaskGroup, thread_count
from dask_seqclust.sessions.cluster.centres import central_rows
from dask_seqclust.sessions.cluster.labelling import Labelling
from dask_seqclust.sessions.cluster.medoids.prototypes import Prototypes
from dask_seqclust.sessions.cluster.mixture import cost, placing, search, tasks
from dask_seqclust.sessions.cluster.mixture.choice import SCORED_SESSIONS, TriedK
from dask_seqclust.sessions.cluster.mixture.clues import Clues
from dask_seqclust.sessions.cluster.mixture.counts import Sums, likeliest, log_chances, tally
from dask_seqclust.sessions.cluster.mixture.model import Mixture
from dask_seqclust.sessions.cluster.sampling import draw
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.methods import medoids
from dask_seqclust.sessions.methods.interface import Fit, Request, SessionMethod
from dask_seqclust.sessions.methods.judging import quality_task
from dask_seqclust.sessions.quality import held_out
from dask_seqclust.sessions.quality.choose_k import LARGEST_K, KChoice, KScore
from dask_seqclust.sessions.quality.silhouettes import affordable
from dask_seqclust.sessions.ragged import Floats

_FIRST_STEP_SESSIONS = 1_000


def fit(request: Request) -> Fit:
    if request.measure.metric.pairwise:
        raise InputError("a mixture needs sessions, not their distances; use --method=medoids")
    sessions, weights = request.sessions, _in_sessions(request.weights)
    for title, seconds in cost.stage_seconds(request.sessions.distinct, thread_count()).items():
        progress.expect(title, seconds)
    first_step = _first_step(request)
    first = medoids.fit(first_step)
    mixture, choice = _search(request, weights, first_step.sessions, first)
    parts = tasks.Parts.of(mixture.clues, sessions)
    mixture = tasks.refine(parts, weights, mixture)
    with progress.stage(cost.CENTRING):
        places = placing.place(parts, mixture)
        while choice and 0 < len(used := placing.used(places, weights)) < len(mixture.shares):
            places = placing.place(parts, mixture := mixture.only(used))
        k = len(mixture.shares)
        labels = placing.filled(places, sessions.distinct.lengths, weights, k)
        clusters = np.argsort(np.argsort(-np.bincount(labels + 1, weights, k + 1)[1:], stable=True))
        labels = np.append(clusters, -1)[labels]
        rows = central_rows(sessions.distinct, weights, labels, k, request.measure, request.seed)
        journeys = tuple(tuple(sessions.journey(row)) for row in rows)
        prototypes = Prototypes(journeys, tuple(clusters.tolist()), request.measure)
        labelling = placing.labelling(prototypes, places, sessions)
    how = first.search if first_step.sessions is sessions else "sample"
    note = _shortfall(len(placing.used(places, weights)), k)
    return Fit(
        labelling,
        prototypes,
        rows,
        how,
        choice and _worded(choice, k),
        mixture.to_json(),
        note=note,
    )


def assign(prototypes: Prototypes, learned: Mapping[str, Any], sessions: Sessions) -> Labelling:
    mixture = Mixture.from_json(learned, len(prototypes.medoids))
    places = placing.place(tasks.Parts.of(mixture.clues, sessions), mixture)
    return placing.labelling(prototypes, places, sessions)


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


def _judging_seconds(request: Request) -> float:
    return cost.judging_seconds(request.sessions.distinct, thread_count())


def forecast(request: Request, other_seconds: float) -> str:
    seconds = other_seconds + sum(
        cost.stage_seconds(request.sessions.distinct, thread_count()).values()
    )
    first_step = _first_step(request)
    if first_step.sessions is request.sessions:
        return medoids.forecast(first_step, seconds)
    facts = {
        "Distinct sessions": f"{np.count_nonzero(request.weights):,}",
        "Search": f"sample (k-medoids starts it on {len(first_step.weights):,})",
        "Memory": format_bytes(cost.needed_bytes(request.sessions.distinct)),
        "Expected time": f"{seconds:,.1f} s on {thread_count():,} threads",
    }
    return "\n".join(f"{name + ':':19}{fact}" for name, fact in facts.items())


def _in_sessions(weights: Floats) -> Floats:
    """Scaled up if most are under 1, so that the usual distinct session counts as one."""
    return weights / min(1.0, float(np.median(weights[weights > 0])))


def _first_step(request: Request) -> Request:
    """k-medoids, as one of the runs. A sample will do, unless the user says how to search."""
    sessions, weights = request.sessions, request.weights
    size = affordable(_FIRST_STEP_SESSIONS, np.average(sessions.distinct.lengths, weights=weights))
    if request.search == "auto" and request.store is None and np.count_nonzero(weights) > size:
        rows, weights = draw(weights, size, np.random.default_rng(request.seed))
        sessions = Sessions(sessions.pages, sessions.distinct.take(rows), np.arange(len(rows)))
    k = min(search.GROUPS[0], int(np.count_nonzero(weights)))
    return replace(request, sessions=sessions, weights=weights, k=k)


@progress.stage(tasks.SEARCHING)
def _search(
    request: Request, weights: Floats, started: Sessions, first: Fit
) -> tuple[Mixture, KChoice | None]:
    """The mixture of a sample, and how k was chosen. `first` is the k-medoids of `started`."""
    sessions, rng, auto = request.sessions, np.random.default_rng(request.seed), request.k == "auto"
    clues = Clues.learn(sessions.pages, sessions.distinct, weights)
    recoded = clues.recode(sessions.pages, sessions.distinct)
    rows, evidence = search.sample(clues, recoded, weights, rng)
    distinct = len(np.unique(rows))
    most = max(1, min(LARGEST_K, distinct)) if auto else int(request.k)
    ks = range(min(2, most) if auto else most, most + 1)
    labels, k, tried = np.zeros(len(rows), np.int64), ks[0], list[TriedK]()
    if distinct > 1 and most > 1:
        seeds = clues.evidence(clues.recode(started.pages, started.distinct))
        counts = tally(seeds, first.labelling.labels, len(first.medoid_rows))
        start = likeliest(evidence, evidence @ log_chances(counts))
        runs = search.plan_runs(evidence, ks[0], rng)
        labels, k, tried = tasks.search_sample(
            evidence, len(clues.pages), runs, start, ks, request.seed
        )
    scores = tuple(KScore(one.k, None, None, one.score, one.gain, one.agreement) for one in tried)
    sampled = distinct < np.count_nonzero(weights) and len(rows) > SCORED_SESSIONS
    mixture = Mixture.of(clues, Sums.of(evidence, labels, k, search.stands_for(rows, weights)))
    return mixture, KChoice(k, "", scores, distinct, bool(sampled)) if auto else None


def _worded(choice: KChoice, k: int) -> KChoice:
    if not choice.tried:
        reason = f"Too few different sessions share a page to try more than {k}."
        return replace(choice, k=k, reason=reason)
    best = next(one for one in choice.tried if one.k == choice.k)
    reason = (
        f"Of 2 to {choice.tried[-1].k} clusters, {choice.k} tell most about a session's pages for "
        f"their number, and separate runs bear them out for {best.agreement:.0%} of the sessions."
    )
    if k < choice.k:
        reason += f" With all sessions placed, {k} remain."
    return replace(choice, k=k, reason=reason)


def _shortfall(found: int, k: int) -> str:
    note = f"The pages bear out only {found} of the {k} clusters; each other is a single journey."
    return note if 0 < found < k else ""


MIXTURE = SessionMethod(fit, assign, judge, forecast, judging_seconds=_judging_seconds)
