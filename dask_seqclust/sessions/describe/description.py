"""All that can be said of clusters from the sessions and their labels alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from dask_seqclust.runtime import progress
from dask_seqclust.sessions.describe.conversion import GoalResult, measure_conversion
from dask_seqclust.sessions.describe.make_up import MakeUp, measure_make_up
from dask_seqclust.sessions.describe.placement import Placement
from dask_seqclust.sessions.describe.profiles import Profile, profile_clusters
from dask_seqclust.sessions.describe.timeline import Timeline, measure_timeline
from dask_seqclust.sessions.prepare.goals import Goal

DESCRIBING = "Describing the clusters"


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """`profiles` has one for each cluster, and last one for the outliers."""

    placement: Placement
    profiles: Sequence[Profile]
    goals: tuple[GoalResult, ...]
    make_ups: tuple[MakeUp, ...]
    timeline: Timeline | None


@progress.stage(DESCRIBING)
def describe(
    placement: Placement, wanted: Sequence[Goal], columns: Sequence[pl.Series]
) -> Description:
    goals = tuple(measure_conversion(placement, goal) for goal in wanted)
    make_ups = tuple(measure_make_up(placement, values, goals) for values in columns)
    profiles = profile_clusters(placement)
    return Description(placement, profiles, goals, make_ups, measure_timeline(placement))
