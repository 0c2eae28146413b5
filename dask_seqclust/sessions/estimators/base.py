"""What the estimators share: scikit-learn's conventions, without importing it."""

import inspect
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from dask_seqclust.errors import InputError
from dask_seqclust.runtime import progress
from dask_seqclust.sessions.align.counts import Distances
from dask_seqclust.sessions.align.measures import CostsLike, Measure
from dask_seqclust.sessions.cluster.medoids.prototypes import Prototypes
from dask_seqclust.sessions.collection import Sessions, SessionsLike
from dask_seqclust.sessions.methods.interface import Request, SessionMethod
from dask_seqclust.sessions.ragged import Floats, Indices

RandomState = int | np.random.RandomState | np.random.Generator | None


class NotFittedError(ValueError, AttributeError):
    """The estimator was used before `fit`."""


class Estimator:
    _method: ClassVar[SessionMethod]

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

    def fit(self, X: SessionsLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        return self._fit(self._request(X, sample_weight))

    def predict(self, X: SessionsLike) -> Indices:
        """Each session's cluster, or -1. Pages that `fit` never saw count for no cluster."""
        prototypes, sessions = self._facing(X)
        return self._method.assign(prototypes, self.learned_, sessions).labels[sessions.rows]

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

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise InputError(f"{type(self).__name__} has no parameter {min(unknown)!r}")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type="clusterer",
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]),
            input_tags=InputTags(
                two_d_array=False, string=True, pairwise=self._measure().metric.pairwise
            ),
        )

    def __repr__(self) -> str:
        defaults = type(self)().get_params()
        given = {n: v for n, v in self.get_params().items() if str(v) != str(defaults[n])}
        if "store" in given:
            given["store"] = ...  # a URL may hold credentials
        return f"{type(self).__name__}({', '.join(f'{n}={v!r}' for n, v in given.items())})"

    @progress.job("Clustering sessions")
    def _fit(self, request: Request) -> Self:
        found, sessions, weights = self._method.fit(request), request.sessions, request.weights
        labels, distances, tied, _ = found.labelling
        self.labels_, self.distances_ = labels[sessions.rows], distances[sessions.rows]
        self.inertia_ = float((weights * distances).sum())
        self.tied_share_ = float(weights[tied].sum() / weights.sum())
        self.prototypes_, self.tie_order_ = found.prototypes, found.prototypes.tie_order
        self.medoids_ = list(map(list, found.prototypes.medoids))
        self.medoid_indices_ = sessions.firsts[found.medoid_rows]
        self.n_clusters_, self.choice_ = len(self.medoids_), found.choice
        self.search_, self.measure_ = found.search, request.measure
        self.learned_ = found.learned
        return self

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

    def _check_fitted(self) -> None:
        if not hasattr(self, "labels_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")


def seed_of(state: Any) -> Any:
    """A number for a generator, or for None. `Request` checks the rest."""
    draws = state is None or isinstance(state, np.random.RandomState | np.random.Generator)
    return int(np.random.default_rng(state).integers(2**32)) if draws else state


def distinct_weights(sessions: Sessions, sample_weight: ArrayLike | None) -> Floats:
    """The weight of each distinct session."""
    if sample_weight is None:
        return sessions.weights.astype(np.float64)
    given = np.asarray(sample_weight, np.float64)
    given = np.full(len(sessions), given) if given.ndim == 0 else given
    if given.shape != (len(sessions),):
        raise InputError(f"sample_weight has shape {given.shape}, for {len(sessions):,} sessions")
    if not np.all(np.isfinite(given) & (given >= 0)):
        raise InputError("sample_weight must be finite and not negative")
    order = np.argsort(given)  # so that the sums do not depend on the order of the input
    return np.bincount(sessions.rows[order], given[order], len(sessions.distinct)).astype(float)
