"""`SessionKMedoids`: the clustering as a scikit-learn estimator."""

from numpy.typing import ArrayLike

from dask_seqclust.sessions.cluster.medoids.plan import Plan
from dask_seqclust.sessions.collection import SessionsLike
from dask_seqclust.sessions.estimators.base import Estimator, distinct_weights
from dask_seqclust.sessions.methods.medoids import MEDOIDS, plan_search


class SessionKMedoids(Estimator):
    """Clusters sessions around medoids, on the current Dask client or else the local scheduler.

    Parameters
    ----------
    n_clusters
        The number of clusters, or "auto" to choose it.
    metric
        "sabdm", "nw", "sam", "lcs", "levenshtein", "om", "om-spells", "hamming" or
        "dynamic-hamming". With "precomputed", `X` is a NumPy or Dask array of distances: square
        for `fit`, and afterwards from new rows to the fitted ones.
    match, mismatch, gap, border
        SABDM's scores, and its border: "paper" or "free".
    costs
        What a substitution costs under "om", "om-spells" and "hamming": "constant", "transitions"
        (learned by `fit`), "urls", or a square table in a frame or a CSV file.
    indel, spell_cost
        What a gap costs under "om" and "om-spells", and each further step of a spell.
    search
        "exact" aligns every pair and ends where no swap lowers the loss. "sample" looks for
        medoids on samples. "auto" is exact where that takes seconds.
    random_state
        The seed of the samples. None takes a new one each time.
    store
        A folder or URL that keeps the blocks of an exact search for the next one.

    Attributes
    ----------
    labels_, distances_
        Each session's cluster (0 is the largest, -1 an outlier), and its distance to the medoid.
    medoids_, medoid_indices_
        Each cluster's medoid, and the first session that equals it.
    inertia_
        The loss: the weighted sum of `distances_`.
    n_clusters_, choice_
        The number of clusters, and how it was chosen (None if it was given).
    search_
        "exact" or "sample".
    tie_order_, tied_share_
        The clusters in the order in which they win ties, and the share of sessions that were tied.
    """

    _method = MEDOIDS

    def plan(self, X: SessionsLike, sample_weight: ArrayLike | None = None) -> Plan:
        """What `fit` would do, and what it would take."""
        return plan_search(self._request(X, sample_weight))

    def score(
        self, X: SessionsLike, y: None = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """The loss on `X`, negated so that higher is better."""
        prototypes, sessions = self._facing(X)
        distances = prototypes.assign(sessions).distances
        return -float(distances @ distinct_weights(sessions, sample_weight))
