"""Gives sessions their clusters by a mixture. A medoid stays in its own, so that none is empty.

The mixture's components are in the order in which their clusters win ties: the `tie_order`.
"""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from dask_seqclust.sessions.cluster.centres import distances_to_own
from dask_seqclust.sessions.cluster.labelling import Labelling
from dask_seqclust.sessions.cluster.medoids.prototypes import Prototypes
from dask_seqclust.sessions.cluster.mixture.clues import Evidence
from dask_seqclust.sessions.cluster.mixture.model import Likeliest, Mixture
from dask_seqclust.sessions.cluster.mixture.tasks import Parts
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.ragged import Floats, Indices


def place(parts: Parts, mixture: Mixture) -> Likeliest:
    found = parts.each("place-sessions", Mixture.place, mixture)
    return Likeliest(*map(np.concatenate, zip(*found, strict=True)))


def scored(parts: Parts, mixture: Mixture, how: Callable[[Mixture, Evidence], Floats]) -> Floats:
    return np.concatenate(parts.each("score-sessions", how, mixture))


def labelling(prototypes: Prototypes, places: Likeliest, sessions: Sessions) -> Labelling:
    labels, strayed = _labels(prototypes, places, sessions)
    sureness, tied = places.probabilities.copy(), places.tied.copy()
    sureness[strayed], tied[strayed] = 1, False
    medoids, measure = prototypes.coded_like(sessions), prototypes.measure_for(sessions)
    distances = distances_to_own(sessions.distinct, labels, medoids, measure)
    return Labelling(labels, distances, tied, sureness)


def probabilities(prototypes: Prototypes, mixture: Mixture, sessions: Sessions) -> Floats:
    """A row for each distinct session, and a column for each cluster."""
    parts = Parts.of(mixture.clues, sessions)
    labels, strayed = _labels(prototypes, place(parts, mixture), sessions)
    found = scored(parts, mixture, Mixture.probabilities)[:, np.argsort(prototypes.tie_order)]
    found[strayed] = np.eye(len(prototypes.medoids))[labels[strayed]]
    return found


def used(places: Likeliest, weights: Floats) -> Indices:
    return np.unique(places.components[(places.components >= 0) & (weights > 0)])


def filled(places: Likeliest, lengths: Indices, weights: Floats, k: int) -> Indices:
    """A component that no session finds likeliest takes the one that is least sure of its own."""
    labels = places.components.copy()
    members = np.bincount(labels[(weights > 0) & (labels >= 0)], minlength=k)
    rows = np.lexsort([-weights, places.probabilities, lengths == 0])
    spare = (row for row in rows[weights[rows] > 0] if labels[row] < 0 or members[labels[row]] > 1)
    for empty in np.flatnonzero(members == 0):
        row = next(spare)
        members[labels[row]] -= labels[row] >= 0
        labels[row] = empty
    return labels


def _labels(
    prototypes: Prototypes, places: Likeliest, sessions: Sessions
) -> tuple[Indices, list[int]]:
    """Each session's cluster, and the rows of the medoids that are likelier in another."""

    def key(row: int) -> tuple[int, tuple[str, ...]]:
        return len(sessions.distinct[row]), tuple(sessions.journey(row))

    labels = np.append(prototypes.tie_order, -1)[places.components]
    rows, strayed = range(len(labels)), []
    for cluster, medoid in enumerate(prototypes.medoids):
        row = bisect_left(rows, (len(medoid), medoid), key=key)
        if row in rows and key(row)[1] == medoid and labels[row] != cluster:
            labels[row] = cluster
            strayed.append(row)
    return labels, strayed
