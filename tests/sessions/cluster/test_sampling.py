import numpy as np
import pytest

from dask_seqclust.sessions.cluster.sampling import draw


def test_a_sample_stands_for_the_whole():
    rng = np.random.default_rng(0)
    weights = np.append(rng.zipf(2, 300), 0)
    totals = np.zeros(len(weights))
    for _ in range(2000):
        rows, sample_weights = draw(weights, 60, rng)
        assert len(set(rows)) == 60
        assert sample_weights.sum() == pytest.approx(weights.sum())
        totals[rows] += sample_weights
    np.testing.assert_allclose(totals / 2000, weights, rtol=0.3)


def test_few_sessions_are_all_taken():
    rows, weights = draw(np.array([2, 0, 5]), 2, np.random.default_rng(0))
    assert (rows.tolist(), weights.tolist()) == ([0, 2], [2, 5])
