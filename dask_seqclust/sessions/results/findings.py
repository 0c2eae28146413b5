"""What was found by clustering sessions, or by assigning them to a model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.describe.breakdowns import Z_95, Goal, MakeUp, Rate, Timeline
from dask_seqclust.sessions.describe.placement import Placement
from dask_seqclust.sessions.describe.profiles import Profile
from dask_seqclust.sessions.model.stored import StoredModel
from dask_seqclust.sessions.quality.choose_k import KChoice
from dask_seqclust.sessions.quality.figures import Quality
from dask_seqclust.sessions.ragged import Indices


@dataclass(frozen=True)
class SessionCluster:
    """Shares are of the compared sessions: those in a cluster, and the outliers.

    `share_before` is the share in the model's own run, and `moved` says whether the change
    since then is beyond chance (two proportions, at the 5% level).
    """

    id: int
    name: str
    medoid: tuple[str, ...]
    profile: Profile
    share: float
    share_before: float
    moved: bool
    goal: Rate | None

    @property
    def size(self) -> int:
        return self.profile.size

    @property
    def change(self) -> float:
        return self.share - self.share_before


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Where the sessions went, and what the clusters are like.

    Attributes
    ----------
    model
        What to save, in order to assign later sessions or predict pages.
    profiles
        One for each cluster, and last one for the outliers.
    medoid_distances
        Between the clusters' medoids, k by k.
    quality, choice, seed
        `None` if the sessions were assigned to an earlier model; `choice` also if k was given.
    """

    model: StoredModel
    placement: Placement
    profiles: Sequence[Profile]
    medoid_distances: NDArray[np.float32]
    goal: Goal | None
    make_ups: tuple[MakeUp, ...]
    timeline: Timeline | None
    quality: Quality | None = None
    choice: KChoice | None = None
    seed: int | None = None

    @property
    def labels(self) -> Indices:
        """The cluster of every session, or -1."""
        return self.placement.labels

    @property
    def was_assigned(self) -> bool:
        return self.quality is None

    @property
    def compared(self) -> int:
        return len(self.placement.screening.compared)

    @property
    def loss(self) -> float:
        return self.placement.loss

    @property
    def tied_share(self) -> float:
        """The share of compared sessions that fit two clusters equally well."""
        weights = self.placement.screening.compared.weights
        return float(weights[self.placement.labelling.tied].sum() / max(self.compared, 1))

    @cached_property
    def clusters(self) -> tuple[SessionCluster, ...]:
        model = self.model
        return tuple(
            self._cluster(at, *learned)
            for at, learned in enumerate(zip(model.names, model.medoids, model.sizes, strict=True))
        )

    @cached_property
    def outliers(self) -> SessionCluster:
        return self._cluster(-1, "Outliers", (), self.model.outliers)

    def _cluster(
        self, at: int, name: str, medoid: tuple[str, ...], size_before: int
    ) -> SessionCluster:
        profile = self.profiles[at]
        now, before = max(self.compared, 1), max(self.model.compared, 1)
        share, share_before = profile.size / now, size_before / before
        pooled = (profile.size + size_before) / (now + before)
        error = math.sqrt(pooled * (1 - pooled) * (1 / now + 1 / before))
        moved = self.compared > 0 and abs(share - share_before) > Z_95 * error
        goal = self.goal.clusters[at] if self.goal else None
        return SessionCluster(at, name, medoid, profile, share, share_before, moved, goal)
