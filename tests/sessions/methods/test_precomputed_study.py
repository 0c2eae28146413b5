import json

import dask.array as da
import numpy as np
import pytest
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score

import dask_seqclust as sc
from dask_seqclust.errors import InputError
from dask_seqclust.report.session_files import write_results

POINTS = np.random.default_rng(0).normal(
    np.repeat([[0], [8], [16]], [50, 40, 30], 0), size=(120, 2)
)
MATRIX = squareform(pdist(POINTS))


@pytest.mark.parametrize("method", ["ward", "average"])
def test_a_tree_of_a_users_matrix_is_scipys(client, method):
    expected = cut_tree(linkage(pdist(POINTS), method), 7).ravel()
    for matrix in (MATRIX, da.from_array(MATRIX, 50)):
        found = sc.cluster_sessions(matrix, 7, method=method, metric="precomputed")
        assert adjusted_rand_score(expected, found.labels) == 1


@pytest.mark.parametrize("method", ["ward", "medoids"])
def test_a_range_is_tried_judged_and_written(method, tmp_path):
    result = sc.cluster_sessions(MATRIX, "2-5", method=method, metric="precomputed")
    write_results(result, tmp_path, csv=True)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert [cluster["size"] for cluster in summary["clusters"]] == [50, 40, 30]
    assert result.clusters[0].name == f"Around row {MATRIX[:50, :50].sum(axis=0).argmin():03}"
    assert not summary["weak_structure"]
    assert "120 rows in 3 clusters" in result.describe()
    with pytest.raises(InputError, match="made from a matrix"):
        result.model.assign(MATRIX)


def test_a_mixture_refuses_a_matrix():
    with pytest.raises(InputError, match="not their distances"):
        sc.cluster_sessions(MATRIX, 3, method="mixture", metric="precomputed")
