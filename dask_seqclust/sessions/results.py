"""`SessionClusters`: the result of clustering sessions, or of assigning them to a model."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions import summary
from dask_seqclust.sessions.breakdowns import Z_95, Goal, MakeUp, Rate, Timeline
from dask_seqclust.sessions.choose_k import KChoice
from dask_seqclust.sessions.model import SessionModel
from dask_seqclust.sessions.placement import Placement
from dask_seqclust.sessions.profiles import Profile
from dask_seqclust.sessions.quality import Quality
from dask_seqclust.sessions.ragged import Indices
from dask_seqclust.sessions.wording import html_table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Cluster:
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
class SessionClusters:
    """Where the sessions went, and what the clusters are like.

    Attributes
    ----------
    model
        What to save, in order to assign later sessions or predict pages.
    profiles
        One for each cluster, and last one for the outliers.
    medoid_distances
        Between the clusters' medoids, k by k.
    tied_share
        The share of compared sessions that are equally near two medoids.
    quality, choice, seed
        `None` if the sessions were assigned to an earlier model; `choice` also if k was given.
    """

    model: SessionModel
    placement: Placement
    profiles: tuple[Profile, ...]
    medoid_distances: NDArray[np.float32]
    tied_share: float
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
        return self.placement.loss if self.was_assigned else self.model.loss

    @cached_property
    def clusters(self) -> tuple[Cluster, ...]:
        model = self.model
        return tuple(
            self._cluster(at, *learned)
            for at, learned in enumerate(zip(model.names, model.medoids, model.sizes, strict=True))
        )

    @cached_property
    def outliers(self) -> Cluster:
        return self._cluster(-1, "Outliers", (), self.model.outliers)

    @property
    def assignments(self) -> "pd.DataFrame":
        """A row for every session, as in `assignments.parquet`."""
        return self.placement.table().to_pandas()

    @property
    def tables(self) -> "dict[str, pd.DataFrame]":
        """The tables that `--csv` writes beside the assignments, by name."""
        return {name: table.to_pandas() for name, table in summary.tables(self).items()}

    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        return summary.document(self)

    def describe(self) -> str:
        """What the command prints."""
        return summary.terminal_text(self)

    def _cluster(self, at: int, name: str, medoid: tuple[str, ...], size_before: int) -> Cluster:
        profile = self.profiles[at]
        now, before = max(self.compared, 1), max(self.model.compared, 1)
        share, share_before = profile.size / now, size_before / before
        pooled = (profile.size + size_before) / (now + before)
        error = math.sqrt(pooled * (1 - pooled) * (1 / now + 1 / before))
        moved = self.compared > 0 and abs(share - share_before) > Z_95 * error
        goal = self.goal.clusters[at] if self.goal else None
        return Cluster(at, name, medoid, profile, share, share_before, moved, goal)

    def __repr__(self) -> str:
        return f"<{summary.headline(self)}>"

    def _repr_html_(self) -> str:
        columns, *rows = summary.overview(self)
        return html_table(summary.headline(self), columns, rows)
