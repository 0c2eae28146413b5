"""The expected figures are the output of WeightedCluster 1.6-4's `wcClusterQuality`."""

from dataclasses import astuple

import numpy as np
import pytest

from dask_seqclust.samples.sessions import planted_journeys
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.quality import indices, silhouettes

# Under `sam`, sessions of one page lie on a line, as far apart as their lengths.
PLACES, CLUSTERS = [0, 1, 1, 3, 7, 8, 8, 12, 20, 5], [0, 0, 0, 0, 1, 1, 1, 1, 2, 1]
SURVEY = [0.3, 1.2, 0.5, 2.5, 0.7, 1, 0.2, 1.9]


def compared(lists, clusters, weights=None, metric="sam"):
    sessions = as_sessions(lists)
    labels = np.array(clusters)[sessions.firsts]
    summed = np.bincount(sessions.rows, weights).astype(float)
    partitions = {int(labels.max()) + 1: labels}
    return indices.compare_partitions(sessions.distinct, summed, partitions, Measure(metric), 0)


def on_a_line(places):
    return [["a"] * (place + 1) for place in places]


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        (None, (0.6430389, 0.7192347, 0.6865673, 0.9391892, 0.0295567, 0.7330097)),
        (
            [2, 1, 3, 1, 1, 2, 1, 1, 2, 4],
            (0.6912065, 0.7279174, 0.6561215, 0.9250201, 0.0307918, 0.7574885),
        ),
        ([*SURVEY, 1.4, 1.1], (0.5827101, 0.6574516, 0.6607422, 0.8896001, 0.0522370, 0.7201442)),
        ([*SURVEY, 0.4, 1.1], (None, 0.6224977, 0.6367204, 0.8406247, 0.0793603, 0.6078674)),
    ],
)
def test_the_indices_are_weightedclusters(weights, expected):
    [found], _ = compared(on_a_line(PLACES), CLUSTERS, weights)
    assert astuple(found)[1:7] == pytest.approx(expected, abs=1e-7)


def test_outliers_are_left_out():
    with_outliers, _ = compared(on_a_line([*PLACES, 2, 30]), [*CLUSTERS, -1, -1])
    assert with_outliers == compared(on_a_line(PLACES), CLUSTERS)[0]


def test_weights_too_small_for_asw_are_judged_by_its_weighted_form():
    rows, size = compared(on_a_line(PLACES), CLUSTERS, np.full(10, 0.1))
    choice = indices.KRange(rows, {}, size, False).choice()
    assert "ASWw 0.719" in choice.reason


def test_a_sample_comes_close(monkeypatch):
    lists, truth = planted_journeys(1500, 3, noise=0.4)
    [whole], size = compared(lists, truth, metric="lcs")
    monkeypatch.setattr(silhouettes, "_WHOLE_SESSIONS", 0)
    monkeypatch.setattr(indices, "SAMPLE_SIZE", 300)
    [sampled], sample_size = compared(lists, truth, metric="lcs")
    assert sample_size < 310 < size
    assert astuple(sampled) == pytest.approx(astuple(whole), abs=0.03)
