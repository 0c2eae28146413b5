"""The sampled search: many candidates on few sessions, then few candidates on many."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dask_seqclust.runtime import progress
from dask_seqclust.runtime.tasks import TaskGroup, gather
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids import budget, whole
from dask_seqclust.sessions.cluster.medoids.pricing import (
    TILE,
    Changes,
    Offers,
    Points,
    changes_of,
    price_counts,
)
from dask_seqclust.sessions.cluster.medoids.problem import SEARCHING, Problem, split
from dask_seqclust.sessions.cluster.medoids.swaps import Standing
from dask_seqclust.sessions.cluster.sampling import Draw, beginnings, draw
from dask_seqclust.sessions.matrix.layout import alignment_cells
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

_WIDE_SCREEN_CELLS = 5_000_000_000
_USUAL_LENGTH, _LEAST_SHARE = 40, 0.1  # longer sessions get smaller samples, down to this share
_MOST_RESTARTS = 16
FIRST = 2_000


class Pass(NamedTuple):
    """Screen the pool on a sample, then swap with the best candidates on a larger one."""

    screened_on: int
    candidates: int
    swapped_on: int


class Sizes(NamedTuple):
    """How many sessions each step of the search takes."""

    mean_length: float
    first: int
    entering: int  # the candidates of the wide screen
    screened_on: int
    pool: int  # those that it leaves
    # Which candidates help depends on the medoids, so the pool is screened again as they improve.
    passes: tuple[Pass, Pass]

    @classmethod
    def of(cls, problem: Problem, k: int) -> "Sizes":
        rows, _ = draw(problem.weights, FIRST, np.random.default_rng(0))
        length = max(1.0, problem.sessions.lengths[rows].mean())
        share = np.clip(_USUAL_LENGTH / length, _LEAST_SHARE, 1)
        entering = np.clip(_WIDE_SCREEN_CELLS / (1_000 * length**2), 2_000, 50_000)
        screening = np.clip(k / 40, 0.5, 1)  # large clusters show in a smaller sample

        def sized(count: float, a_cluster: int = 2) -> int:
            return max(int(count * share), a_cluster * k)

        passes = (
            Pass(sized(4_000 * screening), min(sized(600, 4), 1_200), sized(16_000)),
            Pass(sized(8_000 * screening), min(sized(500, 4), 1_000), sized(50_000)),
        )
        pool = sized(max(2_000, entering / 6))
        return cls(length, sized(FIRST), sized(entering), sized(1_000), pool, passes)

    def tables(self, sessions: int) -> Indices:
        """The pairs in each table that the search aligns."""
        sides = [(self.first, self.first), (self.screened_on, self.entering)]
        for step in self.passes:
            sides += [(step.screened_on, self.pool), (step.swapped_on, step.candidates)]
        pairs: Indices = np.minimum(sides, sessions).prod(axis=1)
        return pairs

    def outweigh_all_pairs(self, sessions: int) -> bool:
        return sessions <= whole.MOST_SESSIONS and self.tables(sessions).sum() > sessions**2 / 2

    def cells(self, lengths: Indices, all_pairs: bool) -> float:
        """About how many the search fills."""
        if all_pairs:
            return alignment_cells(lengths) + budget.idle_cells(lengths)
        return float(self.tables(len(lengths)).sum() * self.mean_length**2)


def searched(problem: Problem, k: int, rng: np.random.Generator) -> tuple[Indices, Problem, bool]:
    """The sessions that the search looks at, and whether it aligns all their pairs.

    They are all that there are, unless some are very long.
    """
    rows = budget.without_giants(problem.sessions.lengths, problem.weights, k)
    problem = problem.among(rows, problem.weights[rows])
    sizes, lengths = Sizes.of(problem, k), problem.sessions.lengths
    all_pairs = sizes.outweigh_all_pairs(len(rows))
    if sizes.cells(lengths, all_pairs) <= budget.MOST_SAMPLED_CELLS:
        return rows, problem, all_pairs
    few, weights = budget.affordable_draw(lengths, problem.weights, k, rng)
    return rows[few], problem.among(few, weights), True


def sampled_search(problem: Problem, k: int, rng: np.random.Generator) -> Indices:
    """Good medoids, in a time that grows with neither the number nor the length of the sessions."""
    rows, problem, all_pairs = searched(problem, k, rng)
    if all_pairs:
        return rows[whole.whole_search(problem, k, rng)]
    sizes, sessions = Sizes.of(problem, k), len(rows)
    pairs = sizes.tables(sessions).tolist()
    with progress.bar(SEARCHING, len(pairs), sum(pairs)) as advance:
        for medoids, work in zip(_steps(problem, k, sizes, rng), pairs, strict=True):
            chosen = rows[medoids]
            advance(1, work)
    return chosen


def _steps(problem: Problem, k: int, sizes: Sizes, rng: np.random.Generator) -> Iterator[Indices]:
    """The medoids so far, after each table."""

    def sample(size: int) -> Draw:
        return draw(problem.weights, size, rng)

    first = sample(sizes.first)
    # With few clusters one poor optimum can cost a percent. A larger job can afford more tries.
    restarts = min(_MOST_RESTARTS, int(np.clip(len(problem.sessions) / 1000, 40, 200)) // k)
    starts = [first[0][start] for start in beginnings(len(first[0]), k, restarts, rng)]
    yield (medoids := problem.best_among(first[0], k, starts, first).medoids)
    entering, _ = sample(sizes.entering)
    pool = _screen(problem, entering, medoids, sample(sizes.screened_on), sizes.pool)
    yield medoids
    for step in sizes.passes:
        candidates = _screen(problem, pool, medoids, sample(step.screened_on), step.candidates)
        yield medoids
        medoids, loss, _ = problem.best_among(candidates, k, [medoids], sample(step.swapped_on))
        progress.plot("Loss", loss)
        yield medoids


def _screen(
    problem: Problem, candidates: Indices, medoids: Indices, sample: Draw, size: int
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
    changes = np.concatenate(gather(tasks), axis=1)
    return Offers(candidates, changes).best(size).candidates


def _changes(
    candidates: Ragged, sessions: Ragged, weights: Floats, medoids: Ragged, measure: Measure
) -> Changes:
    standing = Standing.among(measure.distances(sessions, medoids))
    points, k, parts = Points.of(sessions.lengths, weights, standing), len(medoids), []
    for left in range(0, len(candidates), TILE):
        columns = candidates.slice(left, left + TILE)
        counts, prices = measure.counts(sessions, columns), np.zeros((k + 1, len(columns)))
        price_counts(counts, points, columns.lengths, measure, prices)
        parts.append(changes_of(prices))
    return np.concatenate(parts, axis=1)
