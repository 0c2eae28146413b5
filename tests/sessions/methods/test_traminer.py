"""The standard study on TraMineR's own data sets, beside what R gives."""

from dataclasses import astuple

import pytest

import dask_seqclust as sc

# Cluster sizes; `dissassoc`'s F and R²; `wcClusterQuality`'s ASW, ASWw, PBC, HG, HC and R².
EXPECTED = {
    ("mvad", "gcse5eq"): (
        [266, 149, 133, 103, 61],
        (62.402, 0.08079),
        (0.346185, 0.350539, 0.623991, 0.815568, 0.091645, 0.464854),
    ),
    ("biofam", "sex"): (
        [729, 567, 276, 260, 168],
        (18.870, 0.009356),
        (0.330736, 0.331960, 0.510785, 0.660726, 0.168200, 0.456557),
    ),
}


@pytest.mark.parametrize(("name", "covariate"), EXPECTED)
def test_ward_on_transition_costs(public_data, name, covariate):
    sizes, discrepancy, indices = EXPECTED[name, covariate]
    sequences = sc.read_sessions(public_data / f"states/{name}.csv.gz", keep_columns=[covariate])
    result = sc.cluster_sessions(
        sequences, [5], method="ward", metric="om", costs="transitions", by=covariate
    )
    [test], [row] = result.discrepancies, result.k_range.rows
    assert [cluster.size for cluster in result.clusters] == sizes
    assert (test.pseudo_f, test.r2) == pytest.approx(discrepancy, rel=1e-4)
    assert astuple(row)[1:7] == pytest.approx(indices, abs=1e-4)
    assert result.model.assign(sequences[::-1]).labels.tolist() == result.labels[::-1].tolist()
