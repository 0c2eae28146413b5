"""The sampled search: many candidates on few sessions, then few candidates on many."""

import numpy as np

from dask_seqclust.runtime.tasks import TaskGroup, gather, publish
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.medoids.pricing import TILE, Offers, Points, price_counts
from dask_seqclust.sessions.medoids.problem import Problem, split
from dask_seqclust.sessions.medoids.sampling import Sample, beginnings, draw
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

# Sizes of the samples of sessions, in the order of their use.
FIRST, WIDE_SCREEN, SECOND, NARROW_SCREEN, LAST = 3_000, 2_000, 8_000, 12_000, 50_000
# The candidates that enter the wide screen, leave it, and leave the narrow one.
MOST_CANDIDATES, LONG_LIST, SHORT_LIST = 50_000, 2_000, 400
WIDE_SCREEN_CELLS = 5_000_000_000  # where sessions are long, fewer candidates enter
_WIDE_SCREEN_A_CLUSTER = 60  # for few clusters, half the sample tells candidates apart
_MOST_RESTARTS = 16


def sampled_search(problem: Problem, k: int, rng: np.random.Generator) -> Indices:
    """Good medoids, in a time that does not grow with the number of sessions."""

    def sample(size: int) -> Sample:
        return draw(problem.weights, size, rng)

    first = sample(max(FIRST, 2 * k))
    # With few clusters one poor optimum can cost a percent. A larger job can afford more tries.
    restarts = min(_MOST_RESTARTS, int(np.clip(len(problem.sessions) / 1000, 40, 200)) // k)
    starts = [first[0][start] for start in beginnings(len(first[0]), k, restarts, rng)]
    medoids, _ = problem.best_among(first[0], k, starts, first)
    if len(problem.sessions) <= FIRST:
        return medoids
    wide = sample(min(WIDE_SCREEN, max(WIDE_SCREEN // 2, _WIDE_SCREEN_A_CLUSTER * k)))
    lengths = problem.sessions.lengths[wide[0]]
    affordable = WIDE_SCREEN_CELLS / (1 + lengths.sum() * lengths.mean())
    candidates, _ = sample(int(np.clip(affordable, LONG_LIST, MOST_CANDIDATES)))
    candidates = _screen(problem, candidates, medoids, wide, LONG_LIST)
    medoids, _ = problem.best_among(candidates, k, [medoids], sample(SECOND))
    candidates = _screen(problem, candidates, medoids, sample(NARROW_SCREEN), SHORT_LIST)
    medoids, loss = problem.best_among(candidates, k, [medoids], sample(LAST))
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
        screen.call(_prices, part, sessions, sample[1], take(medoids), measure)
        for part in split(take(candidates), sessions)
    ]
    prices = np.concatenate(gather(tasks, "Sampling"), axis=1)
    return Offers.from_prices(candidates, prices).best(size).candidates


def _prices(
    candidates: Ragged, sessions: Ragged, weights: Floats, medoids: Ragged, measure: Measure
) -> Floats:
    points, k, parts = Points.of(sessions, weights, medoids, measure), len(medoids), []
    for left in range(0, len(candidates), TILE):
        columns = candidates.slice(left, left + TILE)
        counts, prices = measure.counts(sessions, columns), np.zeros((k + 1, len(columns)))
        price_counts(counts, points, columns.lengths, measure, prices)
        parts.append(prices)
    return np.concatenate(parts, axis=1)
