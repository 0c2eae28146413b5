"""The exact search: sweep the whole matrix for swaps until none is left."""

from collections.abc import Mapping
from itertools import count

import numpy as np
from dask.delayed import Delayed
from numpy.typing import NDArray

from dask_seqclust.runtime.store import Store
from dask_seqclust.runtime.tasks import TaskGroup, gather, keep, publish
from dask_seqclust.sessions.align.counts import transposed
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.matrix.build import Pair, Panel, compute_panels
from dask_seqclust.sessions.medoids.pricing import TILE, Offers, Points, price_counts
from dask_seqclust.sessions.medoids.problem import Problem
from dask_seqclust.sessions.medoids.sampled import sampled_search
from dask_seqclust.sessions.medoids.sampling import beginnings, draw
from dask_seqclust.sessions.medoids.swaps import find_medoids
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

_SHORT_LIST_PAIRS = 32_000_000
_START_SAMPLE, _RESTARTS, _KICKS = 2_000, 5, 10
_POOL = 200  # bounds the medoids of all restarts together
SAMPLED_START = 30_000  # beyond this, the sampled search costs less than the round that it saves


def exact_search(
    problem: Problem, k: int, rng: np.random.Generator, store: Store | None
) -> Indices:
    """Medoids such that no swap of one for any other session lowers the loss.

    Such optima differ by some tenths of a percent, so the search begins at the best of several.
    """
    rows, weights = draw(problem.weights, max(_START_SAMPLE, 2 * k), rng)
    first = beginnings(len(rows), k, min(_RESTARTS, _POOL // k), rng)
    arguments = problem.sessions.take(rows), weights, problem.measure, k, first
    meanwhile = keep([TaskGroup("start-medoids").call(_optima, *arguments)], wait=False)
    panels = compute_panels(problem.layout, problem.strips, problem.measure, store)
    starts = [rows[optimum] for optimum in gather(meanwhile)[0]]
    if len(problem.sessions) > SAMPLED_START:
        starts.append(sampled_search(problem, k, rng))
    pool = np.concatenate(starts)
    return swap_until_none(problem, panels, problem.best_among(pool, k, starts)[0], pool)


def _optima(
    sessions: Ragged, weights: Floats, measure: Measure, k: int, starts: list[Indices]
) -> list[Indices]:
    distances = measure.distances(sessions, sessions)
    return [find_medoids(distances, weights, k, start) for start in starts]


def swap_until_none(
    problem: Problem, panels: Mapping[Pair, Delayed], medoids: Indices, pool: Indices
) -> Indices:
    """A round prices every swap, then makes many from a short list of the best, and `pool`."""
    k, size = len(medoids), short_list_size(len(problem.sessions))
    for number in count(1):
        tasks = round_tasks(problem, panels, medoids)
        candidates = Offers.joined(gather(tasks, f"Round {number}")).best(size).candidates
        candidates, kicks = (
            (np.append(candidates, pool), _KICKS) if number == 1 else (candidates, 0)
        )
        swapped, loss = problem.best_among(candidates, k, [medoids], kicks=kicks)
        publish("round", number=number, loss=loss)
        if np.array_equal(swapped, medoids):
            break
        medoids = swapped
    return medoids


def short_list_size(sessions: int) -> int:
    return int(np.clip(_SHORT_LIST_PAIRS // sessions, 64, 200))


def round_tasks(
    problem: Problem, panels: Mapping[Pair, Delayed], medoids: Indices
) -> list[Delayed]:
    """For each band, a task for the best swaps with its sessions."""
    layout, measure, chosen = problem.layout, problem.measure, problem.sessions.take(medoids)
    rank, sweep, pick = map(TaskGroup, ("rank-medoids", "sweep-panel", "pick-swaps"))
    edges, size = np.array(layout.edges), short_list_size(len(problem.sessions))
    spans = [slice(edges[band.start], edges[band.stop]) for band in layout.bands]
    strips = [{strip: edges[strip] - edges[band.start] for strip in band} for band in layout.bands]
    points = [
        rank.call(
            _points, problem.strips[band.start : band.stop], problem.weights[span], chosen, measure
        )
        for band, span in zip(layout.bands, spans, strict=True)
    ]
    tasks = []
    for band, span in enumerate(spans):
        lengths = np.unique_counts(layout.lengths[span])  # sorted, so this is a few numbers
        parts = [
            sweep.call(
                _sweep,
                panels[min(band, other), max(band, other)],
                points[other],
                strips[other],
                strips[band],
                tuple(lengths),
                len(medoids),
                measure,
            )
            for other in range(len(spans))
        ]
        tasks.append(pick.call(_best_offers, parts, span.start, medoids, size))
    return tasks


def _points(strips: list[Ragged], weights: Floats, medoids: Ragged, measure: Measure) -> Points:
    return Points.of(Ragged.joined(strips), weights, medoids, measure)


def _sweep(
    panel: Panel,
    points: Points,
    point_strips: Mapping[int, int],
    candidate_strips: Mapping[int, int],
    length_runs: tuple[Indices, Indices],
    k: int,
    measure: Measure,
) -> NDArray[np.float32]:
    """One band's part of the prices of another's sessions. Strips map to their place in a band."""
    lengths, parts = np.repeat(*length_runs), []
    space, more_space = np.empty((2, 4 * TILE**2), np.uint8)
    ends = [*list(candidate_strips.values())[1:], len(lengths)]
    for (strip, start), end in zip(candidate_strips.items(), ends, strict=True):
        for left in range(0, end - start, TILE):
            columns = lengths[start:end][left : left + TILE]
            prices = np.zeros((k + 1, len(columns)))
            for other, first in point_strips.items():
                block = panel[min(strip, other), max(strip, other)]
                for top in range(0, block.height if strip <= other else block.width, TILE):
                    if strip <= other:
                        counts = block.tile(top, left, TILE, space)
                    else:
                        counts = transposed(block.tile(left, top, TILE, space), more_space)
                    rows = points.slice(first + top, first + top + len(counts))
                    price_counts(counts, rows, columns, measure, prices)
            parts.append(prices)
    # Single precision halves the traffic, and is as fine as the distances themselves.
    return np.concatenate(parts, axis=1, dtype=np.float32)


def _best_offers(
    parts: list[NDArray[np.float32]], start: int, medoids: Indices, size: int
) -> Offers:
    prices = np.zeros_like(parts[0], np.float64)
    for part in parts:  # in the order of the bands, whichever finished first
        prices += part
    candidates = start + np.arange(prices.shape[1])
    free = ~np.isin(candidates, medoids)
    return Offers.from_prices(candidates[free], prices[:, free]).best(size)
