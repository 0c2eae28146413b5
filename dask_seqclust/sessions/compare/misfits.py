"""What the sessions that fit no cluster well have in common."""

from dataclasses import dataclass

import numpy as np

from dask_seqclust.sessions.describe.description import names_of
from dask_seqclust.sessions.describe.placement import Placement
from dask_seqclust.sessions.describe.profiles import Profile, profile_clusters
from dask_seqclust.sessions.describe.rules import Claim, Grouped, NameRule
from dask_seqclust.sessions.occurrences import Flags


@dataclass(frozen=True)
class Misfits:
    """`clusters` has how many of them were counted in each cluster, and at -1 in none."""

    share: float
    share_before: float
    name: str
    rule: NameRule | None
    claim: Claim | None
    profile: Profile
    clusters: dict[int, int]


def describe_misfits(placement: Placement, misfit: Flags, share_before: float) -> Misfits:
    """`misfit` marks distinct compared sessions."""
    screening, labelling = placement.screening, placement.labelling
    apart = Placement(screening, 2, labelling._replace(labels=np.where(misfit, 0, 1)))
    grouped, profile = Grouped.of(apart, with_hidden=True), profile_clusters(apart)[0]
    [rule] = grouped.rules(1)
    counts = np.bincount(labelling.labels + 1, screening.compared.weights * misfit).tolist()
    clusters = sorted(enumerate(counts, -1), key=lambda pair: -pair[1])
    return Misfits(
        profile.size / len(screening.compared),
        share_before,
        names_of([rule], grouped, [profile])[0],
        rule,
        grouped.claims([rule])[0],
        profile,
        {cluster: int(count) for cluster, count in clusters if count},
    )
