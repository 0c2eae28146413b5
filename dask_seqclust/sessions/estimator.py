"""`SessionKMedoids`: the clustering as a scikit-learn estimator."""

import inspect
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from dask_seqclust.errors import InputError
from dask_seqclust.runtime.store import open_store
from dask_seqclust.runtime.tasks import TaskGroup, gather
from dask_seqclust.sessions.align.counts import Distances
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.collection import Sessions, SessionsLike, as_sessions
from dask_seqclust.sessions.medoids.assignment import assign
from dask_seqclust.sessions.medoids.exact import exact_search
from dask_seqclust.sessions.medoids.problem import Problem
from dask_seqclust.sessions.medoids.sampled import sampled_search
from dask_seqclust.sessions.plan import Plan, announce_compilation
from dask_seqclust.sessions.prototypes import Labelling, Prototypes
from dask_seqclust.sessions.ragged import Floats, Indices

if TYPE_CHECKING:
    from dask_seqclust.sessions.choose_k import KChoice


class NotFittedError(ValueError, AttributeError):
    """The estimator was used before `fit`."""


class SessionKMedoids:
    """Clusters sessions around medoids, on the current Dask client or else the local scheduler.

    Parameters
    ----------
    n_clusters
        The number of clusters, or "auto" to choose it.
    metric
        "sabdm", "nw", "sam", "lcs" or "levenshtein".
    match, mismatch, gap, border
        SABDM's scores, and its border: "paper" or "free".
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
        search: str = "auto",
        random_state: int | np.random.RandomState | np.random.Generator | None = 0,
        store: str | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.match = match
        self.mismatch = mismatch
        self.gap = gap
        self.border = border
        self.search = search
        self.random_state = random_state
        self.store = store

    def plan(self, X: SessionsLike, sample_weight: ArrayLike | None = None) -> Plan:
        """What `fit` would do, and what it would take."""
        sessions = as_sessions(X)
        return self._plan(sessions, _weights(sessions, sample_weight))[0]

    def fit(self, X: SessionsLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        sessions = as_sessions(X)
        weights = _weights(sessions, sample_weight)
        plan, rows = self._plan(sessions, weights)
        plan.check_fits()
        store, problem, seed = open_store(self.store), plan.problem, self._seed()
        announce_compilation()
        self.choice_ = None if plan.k else _choose_k(problem, seed)
        self.n_clusters_ = self.choice_.k if self.choice_ else plan.k
        self.search_, self.measure_ = plan.search, problem.measure
        rng = np.random.default_rng(seed)
        if plan.search == "exact":
            medoids = exact_search(problem, self.n_clusters_, rng, store)
        else:
            medoids = sampled_search(problem, self.n_clusters_, rng)
        self._label(sessions, weights, rows[medoids])
        return self

    def predict(self, X: SessionsLike) -> Indices:
        """Each session's cluster, or -1. Pages that `fit` never saw match nothing."""
        return self._fitted().assign(X).labels

    def transform(self, X: SessionsLike) -> Distances:
        """The distance from each session to each medoid."""
        sessions = as_sessions(X)
        medoids = self._fitted().coded_like(sessions)
        return self.measure_.distances(sessions.distinct, medoids)[sessions.rows]

    def fit_predict(
        self, X: SessionsLike, y: None = None, sample_weight: ArrayLike | None = None
    ) -> Indices:
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(
        self, X: SessionsLike, y: None = None, sample_weight: ArrayLike | None = None
    ) -> Distances:
        sessions = as_sessions(X)
        return self.fit(sessions, sample_weight=sample_weight).transform(sessions)

    def score(
        self, X: SessionsLike, y: None = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """The loss on `X`, negated so that higher is better."""
        distances = self._fitted().assign(X).distances
        return -float(
            np.sum(distances * (1 if sample_weight is None else np.asarray(sample_weight)))
        )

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
            input_tags=InputTags(two_d_array=False, string=True),
        )

    def __repr__(self) -> str:
        defaults = type(self)().get_params()
        given = {
            name: value for name, value in self.get_params().items() if value != defaults[name]
        }
        if "store" in given:
            given["store"] = ...  # a URL may hold credentials
        return f"{type(self).__name__}({', '.join(f'{n}={v!r}' for n, v in given.items())})"

    def _plan(self, sessions: Sessions, weights: Floats) -> tuple[Plan, Indices]:
        """The plan, and the distinct sessions that it covers: those that weigh anything."""
        measure = Measure(self.metric, self.match, self.mismatch, self.gap, self.border)
        rows = np.flatnonzero(weights)
        if not len(rows):
            raise InputError("there are no sessions to cluster")
        k = self.n_clusters
        if k != "auto" and (not isinstance(k, Integral) or isinstance(k, bool) or k < 1):
            raise InputError(f'the number of clusters must be "auto" or at least 1, not {k!r}')
        if k != "auto" and k > len(rows):
            raise InputError(
                f"k is {k:,}, but there are only {len(rows):,} distinct sessions; lower k"
            )
        distinct = sessions.distinct if weights.all() else sessions.distinct.take(rows)
        problem = Problem(distinct, weights[rows], measure)
        return Plan.of(problem, 0 if k == "auto" else int(k), self.search), rows

    def _seed(self) -> int:
        state = self.random_state
        if isinstance(state, int | np.integer) and state >= 0:
            return int(state)
        try:
            return int(np.random.default_rng(state).integers(2**32))
        except (TypeError, ValueError):
            raise InputError(f"the seed must be a whole number from 0, not {state!r}") from None

    def _label(self, sessions: Sessions, weights: Floats, medoids: Indices) -> None:
        """`medoids` are ascending, and that canonical order breaks ties."""
        found = assign(sessions.distinct, sessions.distinct.take(medoids), self.measure_)
        sizes = np.bincount(found.nearest, weights * ~found.outlier, len(medoids))
        by_size = np.argsort(-sizes, kind="stable")
        clusters = np.argsort(by_size)
        labelling = Labelling.of(found, clusters, sessions.rows)
        self.labels_, self.distances_ = labelling.labels, labelling.distances
        self.inertia_ = float((weights * found.distance).sum())
        self.tied_share_ = float(weights[found.tied].sum() / weights.sum())
        self.tie_order_ = tuple(clusters.tolist())
        self.medoids_ = [sessions.journey(row) for row in medoids[by_size]]
        self.medoid_indices_ = sessions.firsts[medoids[by_size]]
        medoid_pages = tuple(map(tuple, self.medoids_))
        self.prototypes_ = Prototypes(medoid_pages, self.tie_order_, self.measure_)

    def _fitted(self) -> Prototypes:
        if not hasattr(self, "prototypes_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self.prototypes_


def _weights(sessions: Sessions, sample_weight: ArrayLike | None) -> Floats:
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


def _choose_k(problem: Problem, seed: int) -> "KChoice":
    from dask_seqclust.sessions.choose_k import choose_k

    task = TaskGroup("choose-k").call(
        choose_k, problem.sessions, problem.weights, problem.measure, seed
    )
    choice: KChoice = gather([task])[0]
    return choice
