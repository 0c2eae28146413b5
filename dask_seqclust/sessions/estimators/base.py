"""scikit-learn's conventions, without importing it."""

import inspect
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.ragged import Floats

RandomState = int | np.random.RandomState | np.random.Generator | None


class NotFittedError(ValueError, AttributeError):
    """The estimator was used before `fit`."""


class Estimator:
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
