import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from dask_seqclust.errors import InputError
from dask_seqclust.runtime.tasks import gather, in_place
from dask_seqclust.samples.sessions import planted_journeys
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster import centres
from dask_seqclust.sessions.cluster.hierarchy import growing
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.matrix import assembly
from dask_seqclust.sessions.methods.hierarchy import AVERAGE, WARD
from dask_seqclust.sessions.methods.interface import Request
from tests.naive import random_sessions

both = pytest.mark.parametrize("method", [WARD, AVERAGE], ids=["ward", "average"])


def asked(lists, k, weights=None, **options):
    sessions = as_sessions(lists)
    weights = np.bincount(sessions.rows, weights).astype(float)
    return Request(sessions, weights, k, Measure("levenshtein"), **options)


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(growing, "WHOLE_TREE_SESSIONS", 100)
    monkeypatch.setattr(growing, "LEAST_REPRESENTATIVES", 60)
    monkeypatch.setattr(growing, "MOST_REPRESENTATIVES", 60)


@both
def test_planted_clusters_are_found_counted_and_trusted(method):
    lists, truth = planted_journeys(400, 4)
    request = asked(lists, "auto")
    fit = method.fit(request)
    labels = fit.labelling.labels[request.sessions.rows]
    assert (fit.choice.k, fit.search, fit.note) == (4, "exact", "")
    assert adjusted_rand_score(truth, labels) > 0.95
    assert np.all(np.diff(np.bincount(labels)) <= 0)
    assert np.bincount(fit.tree.clusters, fit.tree.shares) == pytest.approx(
        np.bincount(labels) / 400
    )
    [quality] = gather([method.judge(request, fit)])
    assert quality.stability > 0.9
    assert not quality.weak_structure


@both
def test_noise_is_called_weak(method):
    request = asked(random_sessions(0, 150, 6, 8), 4)
    assert gather([method.judge(request, method.fit(request))])[0].weak_structure


@pytest.mark.parametrize("compared", [4000, 50])
def test_a_medoid_is_the_most_central_session(monkeypatch, compared):
    monkeypatch.setattr(centres, "_COMPARED_SESSIONS", compared)
    request = asked(planted_journeys(400, 3, noise=0.4)[0], 3, np.random.default_rng(0).random(400))
    fit, distinct = WARD.fit(request), request.sessions.distinct
    distances, labels = request.measure.distances(distinct, distinct), fit.labelling.labels
    for cluster, row in enumerate(fit.medoid_rows):
        own = labels == cluster
        sums = distances @ (request.weights * own)
        assert own[row]
        assert sums[row] == pytest.approx(sums[own].min())
        assert fit.labelling.distances[own] == pytest.approx(distances[row, own])


def test_a_session_that_weighs_nothing_is_only_labelled():
    lists = random_sessions(0, 120, 4, 6)
    request, without = asked(lists, 5, np.arange(120) < 80), asked(lists[:80], 5)
    labels, fewer = (
        WARD.fit(one).labelling.labels[one.sessions.rows] for one in (request, without)
    )
    assert labels[:80].tolist() == fewer.tolist()


@both
def test_past_the_limit_the_tree_is_of_representatives(method, small_limits):
    lists, truth = planted_journeys(1000, 4, noise=0.3)
    request = asked(lists, 4)
    fit = method.fit(request)
    assert fit.search == "sample"
    assert "60 weighted representatives" in fit.note
    assert adjusted_rand_score(truth, fit.labelling.labels[request.sessions.rows]) > 0.9
    assert method.fit(asked(lists, 4, search="exact")).search == "exact"
    assert "of 60 representatives" in method.forecast(request, 0)


@pytest.mark.parametrize("search", ["exact", "sample"])
def test_assign_repeats_fit_through_json(small_limits, search):
    request = asked(random_sessions(0, 300, 3, 6), 6, search=search)
    fit = WARD.fit(request)
    again = WARD.assign(fit.prototypes, json.loads(json.dumps(fit.learned)), request.sessions)
    assert fit.labelling.tied.any() == (search == "sample")
    for found, expected in zip(again[:3], fit.labelling[:3], strict=True):
        assert found.tolist() == expected.tolist()


def test_a_new_session_follows_its_nearest_representative_and_not_the_medoid():
    chain = ["aaaaaa"] * 5 + ["aaaaab", "aaaabb", "aaabbb"]
    fit = AVERAGE.fit(asked(map(list, [*chain, "cbbbcc"]), 2))
    new = as_sessions(map(list, ["cabbbb", "xyz"]))
    found = AVERAGE.assign(fit.prototypes, fit.learned, new)
    assert fit.prototypes.assign(new).labels[new.rows].tolist() == [1, -1]
    assert found.labels[new.rows].tolist() == [0, -1]


@pytest.mark.parametrize(
    ("change", "message"), [({"version": 2}, "upgrade"), ({"pages": []}, "damaged")]
)
def test_a_model_that_cannot_be_read_is_refused(change, message):
    request = asked([["a", "b"], ["b"]], 2)
    fit = WARD.fit(request)
    with pytest.raises(InputError, match=message):
        WARD.assign(fit.prototypes, {**fit.learned, **change}, request.sessions)


def test_workers_chunks_and_the_store_change_nothing(client, monkeypatch, tmp_path):
    lists = random_sessions(0, 300, 4, 8)
    with in_place():
        alone = WARD.fit(asked(lists, 5))
    monkeypatch.setattr(assembly, "_CHUNK_ENTRIES", 20_000)
    monkeypatch.setattr(assembly, "_MOST_ROW_CHUNKS", 2)
    fit = WARD.fit(asked(lists, 5, store=str(tmp_path)))
    assert (fit.tree, fit.learned) == (alone.tree, alone.learned)
    assert fit.prototypes.medoids == alone.prototypes.medoids
    assert any((tmp_path / "blocks").iterdir())


def test_equal_sessions_make_one_cluster():
    assert WARD.fit(asked([["a", "b"]] * 3, "auto")).labelling.labels.tolist() == [0]


def test_large_survey_weights_do_not_make_clusters_look_stable():
    def stability(weight):
        request = asked(random_sessions(0, 100, 6, 8), 4, np.full(100, weight))
        return gather([WARD.judge(request, WARD.fit(request))])[0].stability

    assert stability(1024) == stability(1) < 0.7


def test_the_baseline_for_states_keeps_their_spells():
    def judged(periods):
        request = asked([[state] * 30 for state in "abc"] * 50, 3)
        request = replace(request, sessions=replace(request.sessions, periods=periods))
        return gather([WARD.judge(request, WARD.fit(request))])[0]

    of_pages, of_states = judged(None), judged(("1", "2"))
    assert of_pages.shuffled_silhouette < 0.1 < 0.25 < of_states.shuffled_silhouette < 0.7
    assert "spells shuffled among the sequences" in of_states.reason
    assert not of_states.weak_structure
