"""The sampled search: many candidates on few sessions, then few candidates on many."""

from typing import NamedTuple

import numpy as np

from dask_seqclust.runtime.tasks import TaskGroup, gather, publish
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.medoids.pricing import (
    TILE,
    Changes,
    Offers,
    Points,
    least_changes,
    price_counts,
)
from dask_seqclust.sessions.medoids.problem import Problem, split
from dask_seqclust.sessions.medoids.sampling import Sample, beginnings, draw
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged


class Pass(NamedTuple):
    """Screen the pool on a sample, then swap with the best candidates on a larger one."""

    screened_on: int
    candidates: int
    swapped_on: int


FIRST, WIDE_SCREEN = 2_000, 1_000  # the samples that give the first medoids, and the pool
# Which candidates help depends on the medoids, so the pool is screened again once they are good.
PASSES = (Pass(4_000, 600, 16_000), Pass(8_000, 500, 50_000))
_WIDE_SCREEN_CELLS = 5_000_000_000
_MOST_RESTARTS = 16


def pool_sizes(mean_length: float) -> tuple[int, int]:
    """The candidates that enter the wide screen, and leave it: fewer where sessions are long."""
    entering = int(np.clip(_WIDE_SCREEN_CELLS / (1 + WIDE_SCREEN * mean_length**2), 2_000, 50_000))
    return entering, max(2_000, entering // 6)


def sampled_search(problem: Problem, k: int, rng: np.random.Generator) -> Indices:
    """Good medoids, in a time that does not grow with the number of sessions."""

    def sample(size: int) -> Sample:
        return draw(problem.weights, size, rng)

    first = sample(max(FIRST, 2 * k))
    # With few clusters one poor optimum can cost a percent. A larger job can afford more tries.
    restarts = min(_MOST_RESTARTS, int(np.clip(len(problem.sessions) / 1000, 40, 200)) // k)
    starts = [first[0][start] for start in beginnings(len(first[0]), k, restarts, rng)]
    medoids = problem.best_among(first[0], k, starts, first).medoids
    if len(problem.sessions) <= FIRST:
        return medoids
    entering, staying = pool_sizes(problem.sessions.lengths[first[0]].mean())
    pool = _screen(problem, sample(entering)[0], medoids, sample(WIDE_SCREEN), staying)
    for step in PASSES:
        size = int(np.clip(4 * k, step.candidates, 2 * step.candidates))
        # Large clusters show in a smaller sample.
        screened = sample(int(step.screened_on * np.clip(k / 40, 0.5, 1)))
        candidates = _screen(problem, pool, medoids, screened, size)
        medoids, loss, _ = problem.best_among(candidates, k, [medoids], sample(step.swapped_on))
    publish("round", number=0, loss=loss)
    return medoids


def _screen(
    problem: Problem,
    candidates: Indices,
    medoids: Indices,
    sample: Sample,
    size: int,
) -> Indices:
    """The `size` candidates that promise most on the sample."""
    if len(candidates) <= size:
        return candidates
    take, measure = problem.sessions.take, problem.measure
    sessions, screen = take(sample[0]), TaskGroup("screen-candidates")
    # Each task ranks the medoids itself: as a shared input, that would draw all to one worker.
    tasks = [
        screen.call(_changes, part, sessions, sample[1], take(medoids), measure)
        for part in split(take(candidates), sessions)
    ]
    changes = np.concatenate(gather(tasks, "Sampling"), axis=1)
    return Offers(candidates, changes).best(size).candidates


def _changes(
    candidates: Ragged, sessions: Ragged, weights: Floats, medoids: Ragged, measure: Measure
) -> Changes:
    points, k, parts = Points.of(sessions, weights, medoids, measure), len(medoids), []
    for left in range(0, len(candidates), TILE):
        columns = candidates.slice(left, left + TILE)
        counts, prices = measure.counts(sessions, columns), np.zeros((k + 1, len(columns)))
        price_counts(counts, points, columns.lengths, measure, prices)
        parts.append(least_changes(prices))
    return np.concatenate(parts, axis=1)
