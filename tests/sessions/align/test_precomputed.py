import dask.array as da
import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

import dask_seqclust as sc
from dask_seqclust.sessions.align.metrics import precomputed
from dask_seqclust.sessions.cluster.medoids import whole
from tests import naive

POINTS = np.random.default_rng(0).normal(size=(150, 2)) + np.repeat([0, 9, 18], 50)[:, None]
MATRIX = np.linalg.norm(POINTS[:, None] - POINTS, axis=2)


def model(**options):
    return sc.SessionKMedoids(3, metric="precomputed", **options)


@pytest.mark.parametrize("lies", ["here", "fetched", "on the workers"])
def test_a_matrix_is_clustered(client, monkeypatch, lies):
    monkeypatch.setattr(precomputed, "_FETCHED_BYTES", 2**30 * (lies == "fetched"))
    fitted = model().fit(MATRIX if lies == "here" else da.from_array(MATRIX, 80))
    medoids = fitted.medoid_indices_
    assert fitted.labels_.tolist() == MATRIX[medoids].argmin(axis=0).tolist()
    assert sorted(medoids // 50) == [0, 1, 2]
    assert fitted.inertia_ == pytest.approx(MATRIX[medoids].min(axis=0).sum())
    assert fitted.predict(MATRIX[::-7]).tolist() == fitted.labels_[::-7].tolist()
    np.testing.assert_allclose(fitted.transform(MATRIX[5:9]), MATRIX[5:9, medoids], rtol=1e-6)


@pytest.mark.parametrize("search", ["exact", "sample"])
def test_each_search_with_weights(monkeypatch, search):
    monkeypatch.setattr(whole, "MOST_SESSIONS", 10)
    weights = np.arange(150.0)
    fitted = model(search=search).fit(MATRIX, sample_weight=weights)
    assert naive.best_swap_gain(MATRIX, weights, fitted.medoid_indices_) < 1e-3


def test_k_is_chosen_and_folds_are_cut_square():
    assert sc.SessionKMedoids(metric="precomputed").fit(MATRIX).n_clusters_ == 3
    assert np.isfinite(cross_val_score(model(), MATRIX, cv=2, error_score="raise")).all()


@pytest.mark.parametrize("wrap", [np.asarray, da.from_array])
@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        ((3, 2), np.nan, r"nan at \[3, 2\]"),
        ((3, 2), -1, "negative"),
        ((2, 3), 99, r"99 at \[2, 3\].*symmetric"),
        ((4, 4), 1, r"not 0 at \[4, 4\]"),
    ],
)
def test_a_bad_cell_is_named(monkeypatch, wrap, cell, value, message):
    monkeypatch.setattr(precomputed, "_FETCHED_BYTES", 0)
    monkeypatch.setattr(precomputed, "_CHECKED_AT_ONCE", 300)
    matrix = MATRIX.copy()
    matrix[cell] = value
    with pytest.raises(sc.InputError, match=message):
        model().fit(wrap(matrix))


@pytest.mark.parametrize("given", [MATRIX[:9], MATRIX[0], [["a", "b"], ["b", "a"]], [[0], [1, 0]]])
def test_what_is_no_square_of_numbers_is_refused(given):
    with pytest.raises(sc.InputError):
        model().fit(given)
