import json
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from dask_seqclust.errors import InputError
from dask_seqclust.runtime.tasks import gather, in_place
from dask_seqclust.samples.sessions import planted_journeys
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.mixture import clues, model, placing, tasks
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.methods import mixture
from dask_seqclust.sessions.methods.interface import Request


def ask(sessions, k="auto", weights=None, **options):
    sessions = as_sessions(map(list, sessions))
    weights = np.bincount(sessions.rows, weights).astype(float)
    return Request(sessions, weights, k, Measure(), **options)


def labels_of(sessions, k="auto", weights=None):
    request = ask(sessions, k, weights)
    return mixture.fit(request).labelling.labels[request.sessions.rows]


def assigned(fit, sessions):
    learned = json.loads(json.dumps(fit.learned, allow_nan=False))
    return mixture.assign(fit.prototypes, learned, sessions)


def quality_of(request):
    return gather([mixture.judge(request, mixture.fit(request))])[0]


@pytest.mark.parametrize(
    ("journeys", "options"),
    [
        (2, {}),
        (5, {"length": (3, 4)}),
        (8, {"imbalance": 10}),
        (8, {"shared": 0.7}),
        (8, {"skip": 0.3, "noise": 0.4}),
        (4, {"skip": 0, "noise": 0}),
    ],
)
def test_planted_journeys_give_their_k(journeys, options):
    sessions, truth = planted_journeys(1000, journeys, **options)
    labels = labels_of(sessions)
    assert labels.max() + 1 == journeys
    assert adjusted_rand_score(truth, labels) > 0.97
    assert np.all(np.diff(np.bincount(labels[labels >= 0])) <= 0)


def test_an_optional_page_splits_no_journey():
    sessions, truth = planted_journeys(3000, 4, length=(4, 5), imbalance=6)
    for at in range(0, len(sessions), 2):
        sessions[at].insert(2, f"/optional/{truth[at]}")
    assert adjusted_rand_score(truth, labels_of(sessions)) > 0.98


@pytest.mark.parametrize(("journeys", "repeats"), [(3, 5), (12, 20)])
def test_journeys_that_never_vary_give_their_k(journeys, repeats):
    sessions = [["/", *(f"/{at}/{page}" for page in "abc")] for at in range(journeys)]
    assert len(set(labels_of(sessions * repeats))) == journeys


def test_more_clusters_than_the_pages_bear_out_are_filled_and_noted():
    fit = mixture.fit(ask(planted_journeys(300, 2)[0], 30))
    assert set(fit.labelling.labels) == set(range(30))
    assert "of the 30 clusters" in fit.note


def test_steps_tell_apart_what_pages_cannot():
    random = Random(0)
    truth = [random.randrange(2) for _ in range(300)]
    turns = [np.cumsum(random.choices([1 + 3 * way, 2], [4, 1], k=20)) % 5 for way in truth]
    assert adjusted_rand_score(truth, labels_of(turns, 2)) > 0.95


def test_a_session_without_evidence_is_an_outlier():
    sessions, _ = planted_journeys(300, 3)
    request = ask([*sessions, ["lone", "pages"]], 3)
    fit = mixture.fit(request)
    assert np.flatnonzero(fit.labelling.labels[request.sessions.rows] < 0).tolist() == [300]
    new = as_sessions([["unseen"], [], ["unseen", *sessions[0]]])
    found = assigned(fit, new)
    assert found.labels[new.rows].tolist() == [
        -1,
        -1,
        fit.labelling.labels[request.sessions.rows[0]],
    ]
    assert found.probabilities[new.rows].round(2).tolist() == [0, 0, 1]


@settings(max_examples=25)
@given(
    st.dictionaries(
        st.text("abcdef", min_size=1, max_size=5),
        st.sampled_from([0, 1e-9, 0.3, 1, 1, 2, 50, 1e9]),
        min_size=1,
        max_size=12,
    ).filter(lambda weights: any(weights.values())),
    st.integers(0, 12),
)
def test_any_sessions_fill_k_clusters_that_assign_repeats(weights, k):
    k = min(k, np.count_nonzero([*weights.values()])) or "auto"
    request = ask(weights, k, [*weights.values()])
    with in_place():
        fit = mixture.fit(request)
        np.testing.assert_equal(assigned(fit, request.sessions), fit.labelling)
        learned = model.Mixture.from_json(fit.learned, len(fit.medoid_rows))
        chances = placing.probabilities(fit.prototypes, learned, request.sessions)
        [quality] = gather([mixture.judge(request, fit)])
    labels, k = fit.labelling.labels, fit.choice.k if k == "auto" else k
    assert labels[fit.medoid_rows].tolist() == list(range(k))
    assert np.all(request.weights[fit.medoid_rows] > 0)
    assert np.all(np.diff(np.bincount(labels + 1, request.weights)[1:]) <= 1e-6)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    placed = np.flatnonzero(labels >= 0)
    np.testing.assert_equal(chances[placed, labels[placed]], fit.labelling.probabilities[placed])
    np.testing.assert_equal(chances.max(axis=1)[placed], fit.labelling.probabilities[placed])
    assert len(quality.cluster_stabilities) == k


def test_workers_and_order_change_nothing(client, monkeypatch):
    monkeypatch.setattr(tasks, "_PAGES_A_PART", 1000)
    sessions, _ = planted_journeys(600, 4, skip=0.4, noise=0.6, shared=0.7)
    on_workers = mixture.fit(ask(sessions, 6))
    with in_place():
        here = mixture.fit(ask(sessions[::-1], 6))
    np.testing.assert_equal(here.labelling, on_workers.labelling)
    assert here.learned == on_workers.learned


def test_a_session_that_weighs_nothing_is_only_labelled():
    sessions, truth = planted_journeys(600, 3)
    fit = mixture.fit(ask(sessions, weights=truth < 2))
    assert fit.choice.k == 2
    assert not any("journey-2" in medoid[0] for medoid in fit.prototypes.medoids)


def test_the_model_is_bounded_and_keeps_what_is_common(monkeypatch):
    for name, value in {"MOST_PAGES": 40, "MOST_STEPS": 20}.items():
        monkeypatch.setattr(clues, name, value)
    monkeypatch.setattr(model, "MOST_COUNTS", 70)
    sessions, truth = planted_journeys(600, 4)
    request = ask(sessions, 4)
    fit = mixture.fit(request)
    assert [len(fit.learned[part]) for part in ("pages", "steps", "counts")] == [40, 20, 70]
    assert adjusted_rand_score(truth, fit.labelling.labels[request.sessions.rows]) > 0.97


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer"),
        ({"shares": [1.0]}, "damaged"),
        ({"pages": []}, "damaged"),
        ({"gaps": [1]}, "damaged"),
        ({"counts": "many"}, "damaged"),
    ],
)
def test_a_damaged_mixture_is_refused(change, message):
    request = ask(["ab", "ab", "cd", "cd"], 2)
    fit = mixture.fit(request)
    with pytest.raises(InputError, match=message):
        mixture.assign(fit.prototypes, fit.learned | change, request.sessions)


def test_journeys_are_clear_and_their_shuffle_is_weak():
    sessions, _ = planted_journeys(600, 4)
    clear = quality_of(ask(sessions))
    assert not clear.weak_structure
    assert min(clear.cluster_stabilities) > 0.95
    pages = iter(np.random.default_rng(0).permutation(np.concatenate(sessions)))
    weak = quality_of(ask([[next(pages) for _ in session] for session in sessions]))
    assert weak.weak_structure
    assert "chance would give such clusters" in weak.reason
