"""`SessionMixture`: the default clustering as a scikit-learn estimator."""

import numpy as np
from numpy.typing import ArrayLike

from dask_seqclust.sessions.cluster.mixture import placing
from dask_seqclust.sessions.cluster.mixture.model import Mixture
from dask_seqclust.sessions.cluster.mixture.tasks import Parts
from dask_seqclust.sessions.collection import SessionsLike
from dask_seqclust.sessions.estimators.base import Estimator, distinct_weights
from dask_seqclust.sessions.methods.mixture import MIXTURE
from dask_seqclust.sessions.ragged import Floats


class SessionMixture(Estimator):
    """Clusters sessions by their pages and steps, on the current Dask client or else locally.

    Parameters
    ----------
    n_clusters
        The number of clusters, or "auto" to choose it.
    random_state
        The seed of the samples and of the search. None takes a new one each time.
    metric, match, mismatch, gap, border, costs, indel, spell_cost, search, store
        As for `SessionKMedoids`, which is the first step. The metric also picks each cluster's
        medoid and measures the distances to it. It cannot be "precomputed".

    Attributes
    ----------
    labels_
        Each session's cluster: 0 is the largest, and -1 has no page that the clusters know.
    medoids_, medoid_indices_
        Each cluster's most central session, and the first session that equals it.
    distances_, inertia_
        Each session's distance to its cluster's medoid, and their weighted sum.
    n_clusters_, choice_
        The number of clusters, and how it was chosen (None if it was given).
    learned_
        The clusters' shares and counts, as `model.json` keeps them.
    """

    _method = MIXTURE

    def predict_proba(self, X: SessionsLike) -> Floats:
        """A row for each session, and a column for each cluster. An outlier's are the shares."""
        prototypes, sessions = self._facing(X)
        return placing.probabilities(prototypes, self._mixture(), sessions)[sessions.rows]

    def score(
        self, X: SessionsLike, y: None = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """The mean log-likelihood of a session's known pages and steps. Higher is better."""
        (_, sessions), mixture = self._facing(X), self._mixture()
        fits = placing.scored(Parts.of(mixture.clues, sessions), mixture, Mixture.log_likelihoods)
        return float(np.average(fits, weights=distinct_weights(sessions, sample_weight)))

    def _mixture(self) -> Mixture:
        return Mixture.from_json(self.learned_, self.n_clusters_)
