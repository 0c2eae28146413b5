"""How good a mixture is: whether it comes back from a resample, and tells more than chance."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dask_seqclust.sessions.cluster.mixture import search
from dask_seqclust.sessions.cluster.mixture.choice import settle
from dask_seqclust.sessions.cluster.mixture.clues import Clues
from dask_seqclust.sessions.cluster.mixture.counts import Sums, held_out_gain
from dask_seqclust.sessions.cluster.mixture.model import Mixture
from dask_seqclust.sessions.cluster.sampling import draw, spread
from dask_seqclust.sessions.quality.figures import Quality, overlaps, plain, shuffled
from dask_seqclust.sessions.quality.silhouettes import affordable
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

RESAMPLES = 3
_REFITTED_SIZE, _SHUFFLED_SIZE, _ROUNDS = 10_000, 4_000, 2
WEAK_STABILITY = 0.5
# Sessions with no structure seldom gain more times what their shuffle does, unless they are few.
_CHANCE_FACTOR, _CHANCE_FOR_FEW = 1.2, 4


class Clustered(NamedTuple):
    """A sample of distinct sessions. `counts` are how many sessions each stands for."""

    pages: Sequence[str]
    sessions: Ragged
    weights: Floats
    counts: Floats
    labels: Indices
    k: int

    def thinned(self, rng: np.random.Generator) -> "Clustered":
        rows, weights = draw(self.weights, _affordable(_REFITTED_SIZE, self.sessions), rng)
        counts = self.counts[rows] * weights / self.weights[rows]
        sessions, labels = self.sessions.take(rows), self.labels[rows]
        return Clustered(self.pages, sessions, weights, counts, labels, self.k)


class ChanceTest(NamedTuple):
    real: float
    shuffled: float
    sessions: int


def resampled_overlaps(sample: Clustered, seed: int) -> Floats:
    """Each cluster's overlap with its best match, when a bootstrap is clustered afresh."""
    rng = np.random.default_rng(seed)
    weights = sample.weights * rng.poisson(sample.counts) / sample.counts
    weights = weights if weights.any() else sample.weights
    afresh, _ = _refit(sample.pages, sample.sessions, weights, sample.k, rng)
    found = overlaps(sample.labels, afresh, sample.weights, sample.k)
    return np.where(np.isin(np.arange(sample.k), sample.labels), found, np.nan)


def compare_with_chance(sample: Clustered, seed: int) -> ChanceTest:
    """The gains of some sessions and of their shuffle, each clustered in the same way."""
    rng = np.random.default_rng(seed)
    size = min(_affordable(_SHUFFLED_SIZE, sample.sessions), round(sample.counts.sum()))
    real = sample.sessions.take(spread(sample.weights, size, rng.random()))

    def gain(sessions: Ragged) -> float:
        firsts, places = sessions.distinct()
        repeats = np.bincount(places).astype(np.float64)
        return _refit(sample.pages, sessions.take(firsts), repeats, sample.k, rng)[1]

    return ChanceTest(gain(real), gain(shuffled(real, rng)), size)


def with_verdict(quality: Quality, gains: ChanceTest) -> Quality:
    """The verdict by distances gives way, as varied clusters have low silhouettes by nature."""
    if quality.stability is None:
        return quality
    real, chance = np.exp(np.maximum([gains.real, gains.shuffled], 0))
    opening = f"Knowing a session's cluster makes its pages {real:.2f} times as predictable"
    against = f"{opening}, against {chance:.2f} times with the pages shuffled among the sessions"
    factor = _CHANCE_FACTOR + _CHANCE_FOR_FEW / gains.sessions**0.5
    weak, back = True, f"{quality.stability:.0%} of a cluster comes back from resampled sessions"
    if gains.real <= factor * max(gains.shuffled, 0):
        reason = f"{against}: chance would give such clusters."
    elif quality.stability < WEAK_STABILITY:
        reason = f"{against}, but only {back}."
    else:
        weak, reason = False, f"{against}, and {back}."
    figures = {"held_out_gain": plain(gains.real), "shuffled_gain": plain(gains.shuffled)}
    return replace(quality, weak_structure=weak, reason=reason, **figures)  # type: ignore[arg-type]


def _affordable(size: int, sessions: Ragged) -> int:
    return affordable(size, sessions.lengths.mean())


def _refit(
    pages: Sequence[str], sessions: Ragged, weights: Floats, k: int, rng: np.random.Generator
) -> tuple[Indices, float]:
    """The labels and the held-out gain of a short search."""
    clues = Clues.learn(pages, sessions, weights)
    recoded = clues.recode(pages, sessions)
    rows, evidence = search.sample(clues, recoded, weights, rng, _REFITTED_SIZE)
    if len(rows) < 2 or k < 2:
        return np.full(len(sessions), -1), 0.0
    runs = search.plan_runs(evidence, k, rng, _ROUNDS)
    groupings = [search.find_groups(evidence, run) for run in runs]
    labels = settle(evidence, len(clues.pages), groupings, range(k, k + 1), runs[0].seed).labels
    mixture = Mixture.of(clues, Sums.of(evidence, labels, k, search.stands_for(rows, weights)))
    return mixture.place(clues.evidence(recoded)).components, held_out_gain(evidence, labels)
