"""What a clustering method is asked, and what it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal, NamedTuple

import numpy as np
from dask.delayed import Delayed

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.hierarchy.tree import Dendrogram
from dask_seqclust.sessions.cluster.labelling import Labelling
from dask_seqclust.sessions.cluster.medoids.prototypes import Prototypes
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.quality.choose_k import KChoice
from dask_seqclust.sessions.ragged import Floats, Indices


@dataclass(frozen=True, eq=False)
class Request:
    """`weights` are those of the distinct sessions. One that weighs nothing is only labelled."""

    sessions: Sessions
    weights: Floats
    k: int | Literal["auto"]
    measure: Measure
    search: str = "auto"
    seed: int = 0
    store: str | None = None

    def __post_init__(self) -> None:
        k, distinct = self.k, np.count_nonzero(self.weights)
        if not distinct:
            raise InputError("there are no sessions to cluster")
        if k != "auto" and (not isinstance(k, Integral) or isinstance(k, bool) or k < 1):
            raise InputError(f'the number of clusters must be "auto" or at least 1, not {k!r}')
        if k != "auto" and k > distinct:
            raise InputError(
                f"k is {k:,}, but there are only {distinct:,} distinct sessions; lower k"
            )
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"the seed must be a whole number from 0, not {self.seed!r}")


@dataclass(frozen=True, eq=False)
class Fit:
    """Cluster 0 is the largest. `medoid_rows` are the medoids' places among distinct sessions."""

    labelling: Labelling
    prototypes: Prototypes
    medoid_rows: Indices
    search: str
    choice: KChoice | None
    learned: Mapping[str, Any] = field(default_factory=dict)  # what else `assign` needs, as JSON
    tree: Dendrogram | None = None
    note: str = ""  # what the user should be told about how it was made


class Cuts(NamedTuple):
    """Any k up to the request's, from work that they all share."""

    labels: Callable[[int], Indices]
    fit: Callable[[int], Fit]


class SessionMethod(NamedTuple):
    fit: Callable[[Request], Fit]
    assign: Callable[[Prototypes, Mapping[str, Any], Sessions], Labelling]  # it repeats `fit`
    judge: Callable[[Request, Fit], Delayed]  # a task for the `Quality`
    forecast: Callable[[Request, float], str]  # what it would take, beside so many other seconds
    cuts: Callable[[Request], Cuts] | None = None  # without it, each k of a range is fitted anew
    literal: bool = False  # it takes pages as they were read, where the others get them veiled
    judging_seconds: Callable[[Request], float] = lambda _: 0  # where `judge` takes long
