import pickle

import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.base import clone, is_clusterer
from sklearn.model_selection import GridSearchCV

import dask_seqclust as sc
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids import exact, plan, sampled, whole
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.matrix import layout
from tests import naive


@pytest.fixture
def poor_start(monkeypatch):
    """Leave the work to the sweeps: one task would hold all of a small input."""
    monkeypatch.setattr(whole, "MOST_SESSIONS", 0)
    monkeypatch.setattr(exact, "_START_SAMPLE", 1)
    monkeypatch.setattr(exact, "short_list_size", lambda *_: 5)


def assert_no_swap_helps(model, sessions, weights=None):
    coded = as_sessions(sessions)
    distances = model.measure_.distances(coded.distinct, coded.distinct)
    weights = np.bincount(coded.rows, weights)
    medoids = coded.rows[model.medoid_indices_]
    assert model.inertia_ == pytest.approx(weights @ distances[:, medoids].min(axis=1))
    assert naive.best_swap_gain(distances, weights, medoids) <= 1e-7 * model.inertia_


@pytest.mark.parametrize(
    ("metric", "k"), [("sabdm", 1), ("sabdm", 7), ("nw", 3), ("sam", 4), ("levenshtein", 2)]
)
@pytest.mark.parametrize("in_rounds", [False, True])
def test_no_swap_improves_an_exact_fit(request, in_rounds, metric, k):
    if in_rounds:
        request.getfixturevalue("poor_start")
    sessions = naive.random_sessions(k, 1800, pages=6, longest=20, shortest=0)
    sessions += naive.random_sessions(k, 3, pages=6, longest=300, shortest=260)
    weights = np.random.default_rng(k).random(len(sessions))
    model = sc.SessionKMedoids(k, metric=metric, search="exact")
    assert_no_swap_helps(model.fit(sessions, sample_weight=weights), sessions, weights)


@pytest.mark.parametrize("scale", [1e-60, 1e60])
def test_weights_of_any_scale(poor_start, scale):
    sessions = naive.random_sessions(0, 400, pages=6)
    weights = scale * np.random.default_rng(0).random(len(sessions))
    model = sc.SessionKMedoids(4, search="exact").fit(sessions, sample_weight=weights)
    assert_no_swap_helps(model, sessions, weights)


@pytest.mark.parametrize("few_sessions", [0, 20_000])
def test_panels_of_several_blocks(poor_start, monkeypatch, few_sessions):
    monkeypatch.setattr(layout, "_FEW_SESSIONS", few_sessions)
    monkeypatch.setattr(exact, "SAMPLED_START", 1000)
    monkeypatch.setattr(sampled, "FIRST", 10)
    edges = [0, 301, 900, 1111, 1400]
    monkeypatch.setattr(layout.Tiling, "of", lambda n, c: layout.Tiling(n, [*edges, len(n)], c))
    sessions = naive.random_sessions(0, 1900, pages=9, longest=20, shortest=3)
    assert_no_swap_helps(sc.SessionKMedoids(5, search="exact").fit(sessions), sessions)


@pytest.mark.parametrize("search", ["exact", "sample"])
def test_the_same_clusters_on_any_workers_and_in_any_order(cluster, search):
    sessions = naive.random_sessions(3, 5000, pages=30)
    model = sc.SessionKMedoids(6, search=search)
    expected, loss = model.fit(sessions).labels_, model.inertia_
    order = np.random.default_rng(0).permutation(len(sessions))
    assert model.fit([sessions[at] for at in order]).labels_.tolist() == expected[order].tolist()
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as single:
        for workers in (single, cluster):
            with Client(workers):
                assert model.fit(sessions).labels_.tolist() == expected.tolist()
                assert model.inertia_ == loss


def test_a_sampled_search_reports_the_true_loss_near_the_exact_one(monkeypatch):
    monkeypatch.setattr(sampled, "FIRST", 200)
    sessions = naive.random_sessions(4, 4000, pages=12)
    model = sc.SessionKMedoids(5, search="sample").fit(sessions)
    assert model.search_ == "sample"
    assert model.inertia_ == pytest.approx(model.transform(sessions).min(axis=1).sum(dtype=float))
    assert model.inertia_ <= 1.005 * sc.SessionKMedoids(5, search="exact").fit(sessions).inertia_


@pytest.mark.parametrize("search", ["exact", "sample"])
def test_a_few_long_sessions_are_aligned_once(monkeypatch, search):
    pairs, counts = [], Measure.counts

    def counted(measure, a, b):
        pairs.append(len(a) * len(b) // (2 if a is b else 1))
        return counts(measure, a, b)

    monkeypatch.setattr(Measure, "counts", counted)
    sessions = naive.random_sessions(0, 200, pages=30, longest=120, shortest=80)
    model = sc.SessionKMedoids(3, search=search).fit(sessions)
    assert sum(pairs) == pytest.approx(200 * 200 / 2 + 3 * 200, abs=3)
    assert_no_swap_helps(model, sessions)


@pytest.mark.parametrize("limit", ["AUTO_EXACT_SESSIONS", "AUTO_EXACT_CELLS"])
def test_auto_samples_past_either_limit(monkeypatch, limit):
    sessions = naive.random_sessions(0, 50)
    assert sc.SessionKMedoids(2).fit(sessions).search_ == "exact"
    monkeypatch.setattr(plan, limit, 10)
    assert sc.SessionKMedoids(2).fit(sessions).search_ == "sample"


def test_labels_outliers_and_medoids():
    sessions = [list("xyz")] * 3 + [list("abc")] * 4 + [list("abd"), list("q")]
    model = sc.SessionKMedoids(2).fit(sessions)
    assert model.labels_.tolist() == [1, 1, 1, 0, 0, 0, 0, 0, -1]
    assert model.medoids_ == [list("abc"), list("xyz")]
    assert model.medoid_indices_.tolist() == [3, 0]
    assert model.inertia_ == 1 / 3 + 1
    assert model.predict([list("xy!"), ["unseen"], []]).tolist() == [1, -1, -1]
    assert model.predict([]).tolist() == []


def test_predict_repeats_fit_despite_ties():
    sessions = naive.random_sessions(5, 600, pages=10, longest=4)
    model = pickle.loads(pickle.dumps(sc.SessionKMedoids(8).fit(sessions)))
    assert model.tied_share_ > 0.1
    assert model.predict(sessions).tolist() == model.labels_.tolist()


def test_weights_act_as_repeats():
    sessions = naive.random_sessions(6, 200)
    repeats = np.random.default_rng(6).integers(0, 4, len(sessions))
    weighted = sc.SessionKMedoids(4).fit(sessions, sample_weight=repeats)
    repeated = sc.SessionKMedoids(4).fit([sessions[at] for at in np.repeat(range(200), repeats)])
    assert weighted.medoids_ == repeated.medoids_
    assert weighted.inertia_ == pytest.approx(repeated.inertia_)


def test_as_many_clusters_as_distinct_sessions():
    model = sc.SessionKMedoids(3).fit([["a"], ["a", "b"], [], ["a"]])
    assert (model.inertia_, model.labels_.tolist()) == (0, [0, 2, 1, 0])


def test_it_works_inside_scikit_learn():
    model = clone(sc.SessionKMedoids(3, metric="lcs"))
    assert is_clusterer(model)
    assert repr(model) == "SessionKMedoids(n_clusters=3, metric='lcs')"
    grid = GridSearchCV(model, {"n_clusters": [1, 6]}, cv=2).fit(naive.random_sessions(7, 80))
    assert grid.best_params_ == {"n_clusters": 6}
    with pytest.raises(ValueError, match="not fitted"):
        model.predict([["a"]])


@pytest.mark.parametrize(
    ("options", "sessions", "weights", "message"),
    [
        ({"n_clusters": 3}, [["a"], ["a"], ["b"]], None, "only 2 distinct"),
        ({"n_clusters": 0}, [["a"]], None, "at least 1"),
        ({"search": "fast"}, [["a"]], None, "unknown search"),
        ({"random_state": -1}, [["a"]], None, "seed"),
        ({}, [], None, "no sessions"),
        ({}, ["a b c"], None, "not a string"),
        ({}, [["a"]], [1, 2], "shape"),
        ({}, [["a"]], [-1], "not negative"),
    ],
)
def test_bad_input(options, sessions, weights, message):
    with pytest.raises(sc.InputError, match=message):
        sc.SessionKMedoids(**options).fit(sessions, sample_weight=weights)
