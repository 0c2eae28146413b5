import numpy as np
import pytest
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from dask_seqclust.sessions.cluster.hierarchy.linkage import AVERAGE_LINKAGE, WARD_LINKAGE, link

LINKAGES = {"ward": WARD_LINKAGE, "average": AVERAGE_LINKAGE}


@pytest.mark.parametrize("name", LINKAGES)
def test_a_weight_is_as_many_rows_in_scipy(name):
    rng = np.random.default_rng(0)
    points, weights = rng.random((60, 3)), rng.integers(1, 5, 60)
    tree = link(pdist(points), weights, LINKAGES[name])
    expected = linkage(pdist(np.repeat(points, weights, axis=0)), name)
    assert tree.heights == pytest.approx(expected[-59:, 2])
    for k in (1, 2, 7, 60):
        cut = cut_tree(expected, k).ravel()
        assert adjusted_rand_score(np.repeat(tree.cut(k), weights), cut) == 1


@pytest.mark.parametrize("name", LINKAGES)
def test_the_scale_of_the_weights_changes_no_cluster(name):
    rng = np.random.default_rng(1)
    points, weights = rng.random((40, 2)), rng.random(40)
    small, large = (link(pdist(points), weights * by, LINKAGES[name]) for by in (1e-9, 1e9))
    assert (small.order.tolist(), small.seams.tolist()) == (
        large.order.tolist(),
        large.seams.tolist(),
    )


def test_of_equally_near_pairs_the_earliest_merges_first():
    tree = link(pdist(np.c_[[1.0, 2, 0, 3]]), np.ones(4), WARD_LINKAGE)
    assert tree.cut(3).tolist() == [0, 0, 1, 2]


def test_the_top_adds_up_what_lies_below_it(monkeypatch):
    monkeypatch.setattr("dask_seqclust.sessions.cluster.hierarchy.tree.DRAWN_BRANCHES", 3)
    tree = link(pdist(np.c_[[0.0, 1, 10, 11, 40]]), np.ones(5), AVERAGE_LINKAGE)
    top = tree.top(np.ones(5), tree.stretches(2))
    assert (top.shares, top.clusters) == ((0.4, 0.4, 0.2), (0, 0, 1))
    assert (top.seams, top.heights) == ((1, 2), (10, 34.5))


def test_one_point_is_a_tree():
    tree = link(np.empty(0), np.ones(1), WARD_LINKAGE)
    assert tree.top(np.ones(1), tree.cut(1)).shares == (1,)
