"""All that can be said of clusters from the sessions and their labels alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from dask_seqclust.runtime import progress
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.describe.conversion import GoalResult, measure_conversion
from dask_seqclust.sessions.describe.make_up import MakeUp, measure_make_up
from dask_seqclust.sessions.describe.names import name_clusters
from dask_seqclust.sessions.describe.placement import Placement
from dask_seqclust.sessions.describe.profiles import Profile, profile_clusters
from dask_seqclust.sessions.describe.rules import Grouped, NameRule
from dask_seqclust.sessions.describe.state_names import name_by_states
from dask_seqclust.sessions.describe.states import StateDescription, describe_states
from dask_seqclust.sessions.describe.timeline import Timeline, measure_timeline
from dask_seqclust.sessions.prepare.goals import Goal

DESCRIBING = "Describing the clusters"


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """`profiles` has one for each cluster, and last one for the outliers.

    `states` is None unless the sessions are state sequences. `unit` is what the user calls one.
    """

    placement: Placement
    profiles: Sequence[Profile]
    goals: tuple[GoalResult, ...]
    make_ups: tuple[MakeUp, ...]
    timeline: Timeline | None
    states: StateDescription | None
    unit: str


@progress.stage(DESCRIBING)
def describe(
    placement: Placement, wanted: Sequence[Goal], columns: Sequence[pl.Series], measure: Measure
) -> Description:
    goals = tuple(measure_conversion(placement, goal) for goal in wanted)
    make_ups = tuple(measure_make_up(placement, values, goals) for values in columns)
    profiles = profile_clusters(placement)
    timeline, states = measure_timeline(placement), _states(placement, measure)
    unit = "session" if placement.sessions.periods is None else "sequence"
    unit = "row" if measure.metric.pairwise else unit
    return Description(placement, profiles, goals, make_ups, timeline, states, unit)


def names_of(
    rules: Sequence[NameRule | None], grouped: Grouped, profiles: Sequence[Profile]
) -> list[str]:
    """The rules in words: of pages, or of states and their durations."""
    if grouped.sessions.periods is None:
        return name_clusters(rules, profiles)
    return name_by_states(rules, grouped)


def _states(placement: Placement, measure: Measure) -> StateDescription | None:
    compared, weights = placement.screening.compared, placement.screening.compared_weights
    if compared.periods is None or not weights.any():
        return None
    labels, tied = placement.labelling.labels, measure.tied_to(compared.pages)
    return describe_states(compared, weights, labels, placement.k, tied)
