import json
from dataclasses import asdict

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from dask_seqclust import SessionKMedoids, read_sessions
from dask_seqclust.samples.sessions import planted_journeys
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.quality.choose_k import LARGEST_K, choose_k
from tests import naive


def choose(sessions, metric="sabdm"):
    sessions = as_sessions(sessions)
    return choose_k(sessions.distinct, sessions.weights, Measure(metric), seed=0)


@pytest.mark.parametrize(
    "kind",
    [
        {"journeys": 2},
        {"journeys": 2, "noise": 0, "skip": 0.2, "length": (4, 6), "shared": 0.5, "imbalance": 10},
        {"journeys": 3, "sessions": 45},
        {"journeys": 5, "length": (3, 4)},
        {"journeys": 4, "length": (30, 40)},
        {"journeys": 6, "skip": 0.3, "noise": 0.4},
        {"journeys": 6, "shared": 0.7},
        {"journeys": 4, "strays": 0.2},
        {"journeys": 8, "imbalance": 10},
        {"journeys": 5, "skip": 0, "noise": 0, "imbalance": 10},
        {"journeys": 30, "skip": 0, "noise": 0, "length": (3, 12), "shared": 0.5},
        {"journeys": 18, "imbalance": 3},
        {"journeys": 35, "sessions": 3000},
    ],
    ids=str,
)
def test_the_default_recovers_planted_journeys(kind):
    sessions, truth = planted_journeys(**{"sessions": 600} | kind)
    labels = SessionKMedoids(random_state=0).fit(sessions).labels_
    assert labels.max() + 1 == kind["journeys"]
    assert adjusted_rand_score(truth[truth >= 0], labels[truth >= 0]) >= 0.9


@pytest.mark.parametrize("metric", naive.COUNTING)
def test_every_measure_recovers_k(metric):
    assert choose(planted_journeys(400, 4)[0], metric).k == 4


def test_journeys_that_share_a_long_opening_are_told_apart():
    sessions, labels = planted_journeys(600, 6, length=(3, 3), shared=0)
    openings = [list("abcd"), list("wxyz")]
    assert (
        choose([openings[at % 2] + pages for at, pages in zip(labels, sessions, strict=True)]).k
        == 6
    )


@pytest.mark.parametrize("journeys", [("abcd", "wxyz"), ("abcdef", "uvwxyz")])
def test_common_variants_of_a_journey_stay_together(journeys):
    variants = [[*pages[:at], *pages[at + 1 :]] for pages in journeys for at in range(len(pages))]
    assert choose(variants * 100).k == 2


def test_strays_beside_exact_journeys_get_no_clusters_of_their_own():
    assert choose(planted_journeys(150, 8, skip=0, noise=0, shared=0.7, strays=0.2)[0]).k == 8


def test_a_long_tail_of_equal_sessions_does_not_run_to_the_top():
    rng = np.random.default_rng(0)
    sessions = [(rng.zipf(1.4, length) % 30).tolist() for length in rng.geometric(0.5, 5000)]
    choice = choose(sessions)
    assert choice.tried[-1].k == LARGEST_K
    assert choice.tried[-1].silhouette > choice.tried[choice.k - 2].silhouette
    assert choice.k <= LARGEST_K // 2


@pytest.mark.parametrize(
    ("sessions", "k"),
    [
        (["ab"], 1),
        (["ab"] * 9, 1),
        (["ab", "cd"], 2),
        (["", "a"], 2),
        (["ab", "abc", "xy"], 2),
        (["ab", "cd", "ef"] * 20, 3),
        (["abc", "abcd", "xyz", "wxyz", "pqr", "pqrs"], 3),
    ],
)
def test_few_distinct_sessions(sessions, k):
    choice = choose(map(list, sessions))
    assert choice.k == k
    assert json.loads(json.dumps(asdict(choice), allow_nan=False))["sampled"] is False


@pytest.mark.parametrize("name", ["sessions/wikispeedia.txt.gz", "logs/nasa-1995-08-01.tsv.gz"])
def test_real_sessions_get_a_useful_number(public_data, name):
    assert 4 <= choose(read_sessions(public_data / name)).k <= 20


def test_the_choice_shows_its_sample_and_its_reason():
    choice = choose(planted_journeys(4000, 5, noise=0.3)[0])
    assert (choice.sampled, choice.sample_size) == (True, 1200)
    assert [score.k for score in choice.tried] == list(range(2, 51))
    assert max(choice.tried, key=lambda score: score.silhouette).k == 5
    assert choice.reason.startswith("Of 2 to 50 clusters, 5 is where the gains end")
