import pickle

import numpy as np
import pytest
from sklearn.base import clone, is_clusterer
from sklearn.model_selection import GridSearchCV

from dask_seqclust.errors import InputError
from dask_seqclust.samples.sessions import planted_journeys
from dask_seqclust.sessions.estimators.base import NotFittedError
from dask_seqclust.sessions.estimators.medoids import SessionKMedoids
from dask_seqclust.sessions.estimators.mixture import SessionMixture

SESSIONS, TRUTH = planted_journeys(300, 3, skip=0.4, noise=0.4, shared=0.7)


@pytest.fixture(scope="module")
def fitted():
    return SessionMixture(3).fit(SESSIONS)


def test_predicting_repeats_the_fit(fitted):
    again = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_equal(again.predict(SESSIONS), fitted.labels_)
    np.testing.assert_equal(again.predict_proba(SESSIONS).argmax(axis=1), fitted.labels_)
    own = again.transform(SESSIONS)[np.arange(300), fitted.labels_]
    np.testing.assert_allclose(own, fitted.distances_, atol=1e-6)


def test_a_medoid_is_its_clusters_most_central_session(fitted):
    for cluster, medoid in enumerate(fitted.medoids_):
        members = [SESSIONS[at] for at in np.flatnonzero(fitted.labels_ == cluster)]
        [total] = SessionMixture(1).fit([medoid]).transform(members).sum(axis=0)
        assert total == pytest.approx(SessionKMedoids(1).fit(members).inertia_)


def test_an_outlier_has_the_clusters_shares(fitted):
    assert fitted.predict([["unseen"]]).tolist() == [-1]
    [chances] = fitted.predict_proba([["unseen"]])
    np.testing.assert_allclose(chances, np.bincount(fitted.labels_) / 300, atol=0.01)


def test_a_weight_is_as_many_repeats():
    weights = np.random.default_rng(0).integers(1, 4, 300)
    repeated = [pages for pages, times in zip(SESSIONS, weights, strict=True) for _ in range(times)]
    weighed = SessionMixture(4).fit(SESSIONS, sample_weight=weights)
    assert weighed.learned_ == SessionMixture(4).fit(repeated).learned_


def test_it_serves_scikit_learn(fitted):
    assert is_clusterer(fitted)
    assert repr(clone(fitted)) == "SessionMixture(n_clusters=3)"
    with pytest.raises(NotFittedError):
        clone(fitted).predict_proba(SESSIONS)
    search = GridSearchCV(SessionMixture(), {"n_clusters": [1, 3]}, cv=2, refit=False)
    assert search.fit(SESSIONS).best_params_ == {"n_clusters": 3}


def test_distances_alone_are_refused():
    with pytest.raises(InputError, match="needs sessions"):
        SessionMixture(2, metric="precomputed").fit(1 - np.eye(3))
