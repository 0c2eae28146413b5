import json
from dataclasses import asdict

import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

from dask_seqclust.samples.sessions import planted_journeys
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids.swaps import find_medoids
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.quality import figures as quality
from tests import naive
from tests.naive import random_sessions


class Clustered:
    def __init__(self, sessions, k, metric="sabdm"):
        self.sessions, self.measure = as_sessions(sessions), Measure(metric)
        distinct = self.sessions.distinct
        self.distances = self.measure.distances(distinct, distinct)
        self.medoids = find_medoids(
            self.measure.table(distinct, distinct), self.sessions.weights, k
        )
        shares_pages = self.measure.counts(distinct, distinct)[self.medoids].any(axis=0)
        self.labels = np.where(shares_pages, self.distances[self.medoids].argmin(axis=0), -1)

    def quality(self, scale=1):
        distinct, weights = self.sessions.distinct, self.sessions.weights * scale
        found = quality.measure_quality(
            distinct, weights, self.labels, self.medoids, self.measure, 0
        )
        json.dumps(asdict(found), allow_nan=False)
        return found


@pytest.mark.parametrize("metric", naive.COUNTING)
def test_figures_equal_those_of_the_expanded_sessions(metric):
    sessions, _ = planted_journeys(300, 3, length=(3, 5), strays=0.1)
    run = Clustered([*sessions, list("long and all alone")], 5, metric)
    found = run.quality()
    rows = run.sessions.rows[run.labels[run.sessions.rows] >= 0]
    assert len(run.distances) < len(rows) < 301  # there are repeats, and outliers
    distances, labels = run.distances[np.ix_(rows, rows)].astype(float), run.labels[rows]

    widths = silhouette_samples(distances, labels, metric="precomputed")
    assert found.silhouette == pytest.approx(widths.mean())
    assert found.cluster_silhouettes == pytest.approx(
        [widths[labels == c].mean() for c in range(5)]
    )
    first, second = np.sort(run.distances[np.ix_(rows, run.medoids)])[:, :2].T
    assert found.medoid_silhouette == pytest.approx(np.mean(1 - first / second))
    within = sum(distances[labels == c][:, labels == c].sum() / sum(labels == c) for c in range(5))
    assert found.r2 == pytest.approx(1 - within / (distances.sum() / len(rows)))
    assert (found.sampled, found.sample_size) == (False, len(run.distances))


def test_a_sample_comes_close_and_misses_no_cluster(monkeypatch):
    rare = [list("abcdefgh"), list("abcdefg"), list("bcdefgh")] * 5
    run = Clustered(planted_journeys(1500, 3, length=(4, 5), noise=0.4)[0] + rare, 4)
    whole = run.quality()
    monkeypatch.setattr(quality, "SAMPLE_SIZE", 300)
    sampled = run.quality()
    assert sampled.sampled
    assert sampled.sample_size <= 300
    assert sampled.cluster_silhouettes == pytest.approx(whole.cluster_silhouettes, abs=0.04)
    for figure in "silhouette", "medoid_silhouette", "r2":
        assert getattr(sampled, figure) == pytest.approx(getattr(whole, figure), abs=0.02)


def test_true_clusters_are_strong_and_stable_and_split_ones_are_not_stable():
    sessions, _ = planted_journeys(300, 3, noise=0.3)
    true, split = Clustered(sessions, 3).quality(), Clustered(sessions, 9).quality()
    assert not true.weak_structure
    assert true.shuffled_silhouette < 0.2
    assert min(true.cluster_stabilities) > 0.95
    assert min(split.cluster_stabilities) < 0.6


def test_a_low_silhouette_is_weak():
    found = Clustered(random_sessions(0, 300, pages=20, shortest=4), 4).quality()
    assert found.weak_structure
    assert "under 0.25" in found.reason


@pytest.mark.parametrize("count", [60, 300, 5000])
@pytest.mark.parametrize("seed", range(3))
def test_a_high_silhouette_that_chance_gives_is_weak(count, seed):
    found = Clustered(random_sessions(seed, count, pages=3, longest=2), 6).quality()
    assert found.silhouette > 0.4
    assert found.weak_structure
    assert "shuffled" in found.reason


def test_setting_single_page_sessions_aside_makes_no_structure():
    sessions = [pages for pages in random_sessions(0, 1000, 3, longest=2) if len(set(pages)) > 1]
    found = Clustered(sessions, 6).quality()
    assert (found.silhouette, found.weak_structure) == (1, True)


def test_one_cluster_has_no_silhouette():
    found = Clustered([list("ab"), list("abc")], 1).quality()
    assert (found.silhouette, found.cluster_silhouettes, found.weak_structure) == (
        None,
        (None,),
        True,
    )


def test_a_cluster_for_each_session():
    assert Clustered([list("ab"), list("cd")], 2).quality().silhouette == 0
    repeated = Clustered([list("abc"), list("def")] * 50, 2).quality()
    assert (repeated.silhouette, repeated.r2, repeated.stability) == (1, 1, 1)
    assert not repeated.weak_structure


def test_weights_may_be_fractions():
    run = Clustered(planted_journeys(200, 3, noise=0.5)[0], 3)
    whole, scaled = run.quality(), run.quality(scale=1e-4)
    assert (scaled.silhouette, scaled.r2) == pytest.approx((whole.silhouette, whole.r2), abs=0.02)


def test_a_few_huge_sessions_are_left_out_of_the_sample():
    sessions, truth = planted_journeys(400, 2)
    sessions = as_sessions([*sessions, *(sessions[at] * 5000 for at in range(3))])
    labels = np.zeros(len(sessions.distinct), int)
    labels[sessions.rows] = [*truth, *truth[:3]]
    medoids = np.array([np.argmax(sessions.weights * (labels == c)) for c in range(2)])
    found = quality.measure_quality(
        sessions.distinct, sessions.weights, labels, medoids, Measure(), 0
    )
    assert (found.sampled, found.sample_size) == (True, len(sessions.distinct) - 3)
    assert found.silhouette > 0.6
