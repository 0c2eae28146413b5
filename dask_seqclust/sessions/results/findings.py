"""What was found by clustering sessions, or by assigning them to a model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.cluster.hierarchy.tree import Dendrogram
from dask_seqclust.sessions.compare.changes import Change
from dask_seqclust.sessions.compare.misfits import Misfits
from dask_seqclust.sessions.describe.conversion import GoalResult
from dask_seqclust.sessions.describe.description import Description
from dask_seqclust.sessions.describe.profiles import Profile
from dask_seqclust.sessions.describe.rates import Z_95, Rate
from dask_seqclust.sessions.describe.rules import Claim, NameRule
from dask_seqclust.sessions.model.stored import StoredCluster, StoredModel
from dask_seqclust.sessions.quality.choose_k import KChoice
from dask_seqclust.sessions.quality.discrepancy import Discrepancy
from dask_seqclust.sessions.quality.figures import Quality
from dask_seqclust.sessions.quality.indices import KRange
from dask_seqclust.sessions.ragged import Indices


@dataclass(frozen=True)
class SessionCluster:
    """Shares are of the compared sessions: those in a cluster, and the outliers.

    `name_share` of its sessions fit `name_rule`, and `name_share_elsewhere` of the other
    clusters'. `share_before` is the share in the model's own run, and `moved` says whether the
    change since then is beyond chance (two proportions, at the 5% level).
    """

    id: int
    name: str
    name_rule: NameRule | None
    name_share: float | None
    name_share_elsewhere: float | None
    medoid: tuple[str, ...]
    profile: Profile
    share: float
    share_before: float
    moved: bool
    goals: tuple[Rate, ...]

    @property
    def size(self) -> int:
        return self.profile.size

    @property
    def change(self) -> float:
        return self.share - self.share_before

    @property
    def goal(self) -> Rate | None:
        return self.goals[0] if self.goals else None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Findings(Description):
    """Where the sessions went, and what the clusters are like.

    Attributes
    ----------
    model
        What to save, in order to assign later sessions or predict pages.
    claims
        For each cluster, how true its rule is of these sessions.
    medoid_distances
        Between the clusters' medoids, k by k.
    quality, choice, seed
        `None` if the sessions were assigned to an earlier model; `choice` also if k was given.
    tree, k_range, discrepancies
        The top of a method's tree; each k of a range; and the test of each column of `by`.
    changes, misfits
        After `assign`: what has changed, and the sessions that fit badly if there are more of them.
    notes
        What else the user should hear of.
    """

    model: StoredModel
    claims: Sequence[Claim | None]
    medoid_distances: NDArray[np.float32]
    quality: Quality | None = None
    choice: KChoice | None = None
    seed: int | None = None
    tree: Dendrogram | None = None
    k_range: KRange | None = None
    discrepancies: Sequence[Discrepancy] = ()
    changes: Sequence[Change] = ()
    misfits: Misfits | None = None
    comparable: bool = True  # false where further conditions select other sessions than the model's
    notes: Sequence[str] = ()

    @property
    def labels(self) -> Indices:
        """The cluster of every session, or -1."""
        return self.placement.labels

    @property
    def goal(self) -> GoalResult | None:
        return self.goals[0] if self.goals else None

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
        weights = self.placement.screening.compared_weights
        return float(weights[self.placement.labelling.tied].sum() / (weights.sum() or 1))

    def set_aside_rates(self, reason: str) -> list[Rate]:
        """For each goal, the rate of the sessions that were set aside for this reason."""
        return [goal.set_aside(reason).rate for goal in self.goals]

    @cached_property
    def clusters(self) -> tuple[SessionCluster, ...]:
        return tuple(map(self._cluster, self.model.clusters, self.claims))

    @cached_property
    def outliers(self) -> SessionCluster:
        return self._cluster(StoredCluster(-1, "Outliers", self.model.outliers, ()), None)

    def _cluster(self, stored: StoredCluster, claim: Claim | None) -> SessionCluster:
        at, now, before = stored.id, max(self.compared, 1), max(self.model.compared, 1)
        profile = self.profiles[at]
        share, share_before = float(self.placement.shares[at]), self.model.shares[at]
        pooled = (profile.size + stored.size) / (now + before)
        error = math.sqrt(pooled * (1 - pooled) * (1 / now + 1 / before))
        moved = self.compared > 0 and abs(share - share_before) > Z_95 * error + 1e-12
        goals = tuple(goal.groups[at % (self.placement.k + 1)].rate for goal in self.goals)
        fitting, elsewhere = claim or (None, None)
        name = stored.name, stored.name_rule, fitting, elsewhere
        return SessionCluster(at, *name, stored.medoid, profile, share, share_before, moved, goals)
