"""Medoids for clusters that were made in another way, and each session's distance to its own."""

import numpy as np

from dask_seqclust.runtime.tasks import TaskGroup, gather
from dask_seqclust.sessions.align.counts import Distances
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids.budget import without_giants
from dask_seqclust.sessions.cluster.sampling import draw
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

# A cluster of up to so many pages is compared in full. Of a larger one, a sample nominates.
_COMPARED_PAGES, _COMPARED_SESSIONS, _LEAST_COMPARED = 150_000, 4_000, 8
_COMPARED_CELLS = 200_000_000  # in one lane, which is what a few very long sessions cost
_NOMINATING_SESSIONS = 1_000
_NOMINEES, _NOMINATED_LENGTH = 32, 300  # longer sessions get fewer


def central_rows(
    distinct: Ragged, weights: Floats, labels: Indices, k: int, measure: Measure, seed: int
) -> Indices:
    """Each cluster's session with the least weighted sum of distances to the others."""
    members = [np.flatnonzero((labels == cluster) & (weights > 0)) for cluster in range(k)]
    members = [at[without_giants(distinct.lengths[at], weights[at], 1)] for at in members]
    find = TaskGroup("find-centre")
    tasks = [find.call(_centre, distinct.take(at), weights[at], measure, seed) for at in members]
    return np.array([rows[at] for rows, at in zip(members, gather(tasks), strict=True)])


def distances_to_own(
    distinct: Ragged, labels: Indices, medoids: Ragged, measure: Measure
) -> Floats:
    """An outlier's is to the nearest medoid."""
    measuring, distances = TaskGroup("measure-to-medoid"), np.empty(len(distinct))
    members, tasks = [], []
    for label in np.unique(labels).tolist():
        own = medoids if label < 0 else medoids.slice(label, label + 1)
        members.append(np.flatnonzero(labels == label))
        tasks.append(measuring.call(_to_nearest, distinct.take(members[-1]), own, measure))
    for rows, found in zip(members, gather(tasks), strict=True):
        distances[rows] = found
    return distances


def _centre(sessions: Ragged, weights: Floats, measure: Measure, seed: int) -> int:
    length = max(sessions.lengths.mean(), 1)
    affordable = min(_COMPARED_PAGES / length, _COMPARED_CELLS / length**2)
    nominees = int(_NOMINEES * min(1, _NOMINATED_LENGTH / length) ** 2)
    size = int(np.clip(affordable, _LEAST_COMPARED, _COMPARED_SESSIONS))
    if size < len(sessions):
        size = min(size, _NOMINATING_SESSIONS)
    rows, stands_for = draw(weights, size, np.random.default_rng(seed))
    drawn = sessions.take(rows)
    sums = _sums(measure.distances(drawn, drawn), stands_for)
    if len(rows) == len(sessions) or not nominees:
        return int(rows[sums.argmin()])
    # The centre may not have been drawn, but it lies near the best that was.
    best = rows[sums.argmin()]
    to_best = measure.distances(sessions, sessions.slice(best, best + 1))[:, 0]
    neighbours = np.argsort(to_best, kind="stable")[:nominees]
    rows = np.union1d(neighbours, rows[np.argsort(sums, kind="stable")[:nominees]])
    return int(rows[_sums(measure.distances(sessions, sessions.take(rows)), weights).argmin()])


def _sums(distances: Distances, weights: Floats) -> Floats:
    """Of each column, in a fixed order: BLAS's depends on its threads, and would break ties."""
    sums: Floats = np.einsum("ij,i->j", distances, weights)
    return sums


def _to_nearest(sessions: Ragged, medoids: Ragged, measure: Measure) -> Floats:
    distances = measure.distances(sessions, medoids)
    lengths = sessions.lengths, medoids.lengths[distances.argmin(axis=1)]
    found: Floats = measure.precise(distances.min(axis=1), *lengths)
    return found
