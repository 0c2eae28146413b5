import json
from dataclasses import replace

import numpy as np
import pytest

from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.collection import MISSING_STATE, as_sessions
from dask_seqclust.sessions.describe import states


def described(texts, labels, weights=None, k=None):
    sessions = replace(as_sessions(map(list, texts)), periods=("2001", "2002", "2003"))
    summed, labels = np.bincount(sessions.rows, weights), np.array(labels)[sessions.firsts]
    return states.describe_states(sessions, summed, labels, k or max(labels) + 1, Measure("sam"))


def test_shares_times_and_rates_are_weighted():
    found = described(["aab", "abb", "ab", "ccc"], [0, 0, 0, 1], [3, 1, 4, 2])
    first = found.clusters[0]
    assert (found.states, found.unit, found.weighted) == (("a", "b", "c"), "year", True)
    assert (first.size, first.share) == (3, 0.8)
    assert first.distribution.tolist() == [[1, 0, 0], [3 / 8, 5 / 8, 0], [0, 1, 0]]
    assert first.mean_time.tolist() == [11 / 8, 9 / 8, 0]
    assert first.transitions.tolist() == [[3 / 11, 8 / 11, 0], [0, 1, 0], [0, 0, 0]]
    assert found.overall.mean_time.tolist() == [1.1, 0.9, 0.6]
    rows = [first.sample[row].tolist() for row in range(len(first.sample))]
    assert rows == [[0, 0, 1]] * 150 + [[0, 1]] * 200 + [[0, 1, 1]] * 50


def test_a_representative_has_the_most_neighbours_and_covers_them():
    near = ["a" * 20, "a" * 18 + "bb", "a" * 16 + "bbbb"]
    far = ["c" * 20, "d" * 20, "e" * 20]
    found = described(near + far, [0] * 6, [1.5, 1, 1.5, 2.5, 2, 1.5])
    assert found.radius == 4
    assert found.overall.representatives == ((tuple(near[1]), 0.4), (tuple(far[0]), 0.25))
    assert found.periods[2:5] == ("2003", "4", "5")


def test_an_empty_cluster_and_outliers_leave_plain_json_and_tables():
    found = described(["aab", "abb", "ccc"], [0, 0, -1], k=2)
    document = json.loads(json.dumps(found.document(), allow_nan=False))
    assert document["clusters"][1]["representatives"] == []
    assert document["overall"]["mean_time"] == pytest.approx([1, 1, 1])
    tables = found.tables()
    assert tables["mean_time"].row(0) == (0, "a", 1.5)
    assert tables["representatives"].row(0) == (0, "(a,2)-(b,1)", 0.5)
    assert tables["state_distribution"]["cluster"].null_count() == 9


def test_states_are_in_reading_order_and_rare_ones_share_an_entry(monkeypatch):
    monkeypatch.setattr(states, "MOST_STATES", 4)
    found = described([["10", "2", MISSING_STATE, "z"] * 2 + ["x", "y"]], [0])
    assert found.states == ("2", "10", "z", MISSING_STATE, states.OTHER_STATES)
    assert found.overall.mean_time.tolist() == [2] * 5
