"""`SessionKMedoids`: the clustering as a scikit-learn estimator."""

from dataclasses import replace
from typing import Any, Literal, Self

from numpy.typing import ArrayLike

from dask_seqclust.runtime import progress
from dask_seqclust.sessions.align.counts import Distances
from dask_seqclust.sessions.align.measures import CostsLike, Measure
from dask_seqclust.sessions.cluster.medoids.plan import Plan
from dask_seqclust.sessions.cluster.medoids.prototypes import Prototypes
from dask_seqclust.sessions.collection import Sessions, SessionsLike
from dask_seqclust.sessions.estimators.base import Estimator, RandomState, distinct_weights, seed_of
from dask_seqclust.sessions.methods.interface import Request
from dask_seqclust.sessions.methods.medoids import fit, plan_search
from dask_seqclust.sessions.ragged import Indices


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

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = "auto",
        *,
        metric: str = "sabdm",
        match: float = 2,
        mismatch: float = -1,
        gap: float = -1,
        border: str = "paper",
        costs: CostsLike = "constant",
        indel: float = 1,
        spell_cost: float = 0.5,
        search: str = "auto",
        random_state: RandomState = 0,
        store: str | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.match = match
        self.mismatch = mismatch
        self.gap = gap
        self.border = border
        self.costs = costs
        self.indel = indel
        self.spell_cost = spell_cost
        self.search = search
        self.random_state = random_state
        self.store = store

    def plan(self, X: SessionsLike, sample_weight: ArrayLike | None = None) -> Plan:
        """What `fit` would do, and what it would take."""
        return plan_search(self._request(X, sample_weight))

    def fit(self, X: SessionsLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        return self._fit(self._request(X, sample_weight))

    @progress.job("Clustering sessions")
    def _fit(self, request: Request) -> Self:
        found, sessions, weights = fit(request), request.sessions, request.weights
        labels, distances, tied, _ = found.labelling
        self.labels_, self.distances_ = labels[sessions.rows], distances[sessions.rows]
        self.inertia_ = float((weights * distances).sum())
        self.tied_share_ = float(weights[tied].sum() / weights.sum())
        self.prototypes_, self.tie_order_ = found.prototypes, found.prototypes.tie_order
        self.medoids_ = list(map(list, found.prototypes.medoids))
        self.medoid_indices_ = sessions.firsts[found.medoid_rows]
        self.n_clusters_, self.choice_ = len(self.medoids_), found.choice
        self.search_, self.measure_ = found.search, request.measure
        return self

    def predict(self, X: SessionsLike) -> Indices:
        """Each session's cluster, or -1. Pages that `fit` never saw match nothing."""
        prototypes, sessions = self._facing(X)
        return prototypes.assign(sessions).labels[sessions.rows]

    def transform(self, X: SessionsLike) -> Distances:
        """The distance from each session to each medoid."""
        prototypes, sessions = self._facing(X)
        return prototypes.distances(sessions)[sessions.rows]

    def fit_predict(
        self, X: SessionsLike, y: None = None, sample_weight: ArrayLike | None = None
    ) -> Indices:
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(
        self, X: SessionsLike, y: None = None, sample_weight: ArrayLike | None = None
    ) -> Distances:
        request = self._request(X, sample_weight)
        return self._fit(request).prototypes_.distances(request.sessions)[request.sessions.rows]

    def score(
        self, X: SessionsLike, y: None = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """The loss on `X`, negated so that higher is better."""
        prototypes, sessions = self._facing(X)
        distances = prototypes.assign(sessions).distances
        return -float(distances @ distinct_weights(sessions, sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._measure().metric.pairwise
        return tags

    def _measure(self) -> Measure:
        scores = self.match, self.mismatch, self.gap, self.border
        return Measure(self.metric, *scores, self.costs, self.indel, self.spell_cost)

    def _request(self, X: SessionsLike, sample_weight: ArrayLike | None) -> Request:
        measure, sessions = self._measure().accept(X)
        weights, seed = distinct_weights(sessions, sample_weight), seed_of(self.random_state)
        measure = measure.learn(sessions, weights)
        return Request(sessions, weights, self.n_clusters, measure, self.search, seed, self.store)

    def _facing(self, X: SessionsLike) -> tuple[Prototypes, Sessions]:
        self._check_fitted()
        measure, sessions = self.measure_.accept(X)
        return replace(self.prototypes_, measure=measure), sessions
