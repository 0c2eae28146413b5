"""The sampled search: many candidates on few sessions, then few candidates on many."""

import numpy as np

from dask_seqclust.runtime.tasks import TaskGroup, gather, publish
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.medoids.pricing import TILE, Offers, Points, price_tile
from dask_seqclust.sessions.medoids.problem import Problem, split
from dask_seqclust.sessions.medoids.sampling import draw
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

FIRST_SAMPLE = 2_000
# For each stage: the candidates screened, and the sessions that they are screened on.
SCREENS = ((50_000, 2_000), (3_000, 12_000))
FINAL_CANDIDATES, FINAL_SAMPLE = 400, 50_000
SCREEN_CELLS = 5_000_000_000


def sampled_search(problem: Problem, k: int, rng: np.random.Generator) -> Indices:
    """Good medoids, in a time that does not grow with the number of sessions."""
    first = draw(problem.weights, max(FIRST_SAMPLE, 2 * k), rng)
    medoids, _ = problem.best_among(first[0], k, np.empty(0, np.int64), first)
    if len(first[0]) == len(problem.sessions):
        return medoids
    lengths = problem.sessions.lengths
    candidates = None
    keeps = [size for size, _ in SCREENS[1:]] + [max(FINAL_CANDIDATES, 4 * k)]
    for (size, points), kept in zip(SCREENS, keeps, strict=True):
        sample = draw(problem.weights, points, rng)
        if candidates is None:
            affordable = SCREEN_CELLS / lengths[sample[0]].sum() / lengths[sample[0]].mean()
            candidates = draw(problem.weights, int(np.clip(affordable, kept, size)), rng)[0]
        candidates = _screen(problem, candidates, medoids, sample, kept)
    final = draw(problem.weights, FINAL_SAMPLE, rng)
    medoids, loss = problem.best_among(candidates, k, medoids, final)
    publish("round", number=0, loss=loss)
    return medoids


def _screen(
    problem: Problem,
    candidates: Indices,
    medoids: Indices,
    sample: tuple[Indices, Floats],
    size: int,
) -> Indices:
    """The `size` candidates that promise most on the sample."""
    if len(candidates) <= size:
        return candidates
    take, measure = problem.sessions.take, problem.measure
    sessions = take(sample[0])
    points = TaskGroup("rank-medoids").call(Points.of, sessions, sample[1], take(medoids), measure)
    screen = TaskGroup("screen-candidates")
    tasks = [
        screen.call(_prices, part, sessions, points, len(medoids), measure)
        for part in split(take(candidates), sessions)
    ]
    prices = np.concatenate(gather(tasks, "Sampling"), axis=1)
    return Offers.from_prices(candidates, prices).best(size).candidates


def _prices(
    candidates: Ragged, sessions: Ragged, points: Points, k: int, measure: Measure
) -> Floats:
    parts = []
    for left in range(0, len(candidates), TILE):
        columns = candidates.slice(left, left + TILE)
        counts, prices = measure.counts(sessions, columns), np.zeros((k + 1, len(columns)))
        for top in range(0, len(sessions), TILE):
            rows = points.slice(top, top + TILE)
            price_tile(counts[top : top + TILE], rows, columns.lengths, measure, prices)
        parts.append(prices)
    return np.concatenate(parts, axis=1)
