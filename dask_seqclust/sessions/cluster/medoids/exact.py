"""The exact search: sweep the whole matrix for swaps until none is left."""

from collections.abc import Mapping
from itertools import count

import numpy as np
from dask.delayed import Delayed
from numpy.typing import NDArray

from dask_seqclust.runtime import progress
from dask_seqclust.runtime.store import Store
from dask_seqclust.runtime.tasks import TaskGroup, gather, in_place, keep
from dask_seqclust.sessions.align.counts import transposed
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids import whole
from dask_seqclust.sessions.cluster.medoids.pricing import (
    TILE,
    Offers,
    Points,
    changes_of,
    might_gain,
    price_counts,
)
from dask_seqclust.sessions.cluster.medoids.problem import SEARCHING, Optimum, Problem
from dask_seqclust.sessions.cluster.medoids.sampled import sampled_search
from dask_seqclust.sessions.cluster.medoids.swaps import find_medoids
from dask_seqclust.sessions.cluster.sampling import draw
from dask_seqclust.sessions.matrix.build import Panel, compute_panels
from dask_seqclust.sessions.matrix.layout import Pair, Tiling
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

_SHORT_LIST_PAIRS = 32_000_000
_START_SAMPLE = 2_000
_FEW_CLUSTERS = 30  # with more, restarts and kicks gain under a twentieth of a percent
SAMPLED_START = 30_000  # beyond this, the sampled search costs less than the round that it saves


def exact_search(
    problem: Problem, k: int, rng: np.random.Generator, store: Store | None
) -> Indices:
    """Medoids such that no swap of one for any other session lowers the loss."""
    if len(problem.sessions) <= whole.MOST_SESSIONS:
        return whole.whole_search(problem, k, rng, store)
    arguments = problem.shared, problem.weights, problem.measure, k, int(rng.integers(2**32))
    meanwhile = keep([TaskGroup("start-medoids").call(_start, *arguments)], wait=False)
    panels = compute_panels(problem.layout, problem.shared, problem.measure, store)
    with progress.stage(SEARCHING):
        return swap_until_none(problem, panels, *gather(meanwhile)[0])


def _start(
    sessions: Ragged, weights: Floats, measure: Measure, k: int, seed: int
) -> tuple[Optimum, Indices]:
    """The best of several optima, and the medoids of them all.

    Much of this is serial, so it is one task, which runs beside those that align.
    """
    problem, rng = Problem(sessions, weights, measure), np.random.default_rng(seed)
    rows, row_weights = draw(weights, max(min(_START_SAMPLE, len(sessions) // 2), 2 * k), rng)
    sample = sessions.take(rows)
    table = measure.table(sample, sample)
    tries = whole.few_beginnings(len(rows), k, rng)[: 1 if k > _FEW_CLUSTERS else None]
    starts = [rows[find_medoids(table, row_weights, k, start)] for start in tries]
    with in_place():
        if len(sessions) > SAMPLED_START:
            starts.append(sampled_search(problem, k, rng))
        pool = np.concatenate(starts)
        return problem.best_among(pool, k, starts), pool


def swap_until_none(
    problem: Problem, panels: Mapping[Pair, Delayed], best: Optimum, pool: Indices
) -> Indices:
    """A round prices every swap, then makes many from a short list of the best, and `pool`."""
    k = len(best.medoids)
    size = short_list_size(problem.layout, k)
    # A large matrix may lie on disk, and aligning a short list costs little beside sweeping it.
    stored = panels if problem.layout.is_small else None
    for number in count(1):
        medoids, tasks = best.medoids, round_tasks(problem, panels, best)
        by_band, hopeful = zip(*gather(tasks, f"Round {number}"), strict=True)
        offers = Offers.joined(by_band).best(size)
        if number == 1:
            candidates = np.append(offers.candidates, pool)
            best = problem.best_among(
                candidates, k, [medoids], kick=k <= _FEW_CLUSTERS, panels=stored
            )
        elif any(hopeful):
            best = problem.best_among(offers.candidates, k, [medoids], panels=stored)
        progress.plot("Loss", best.loss)
        if np.array_equal(best.medoids, medoids):
            break
    return best.medoids


def short_list_size(layout: Tiling, k: int) -> int:
    """A longer list saves rounds. Reading one costs a tenth of what aligning it does."""
    wanted = 24 * k if layout.is_small else 2 * k
    return int(np.clip(_SHORT_LIST_PAIRS // len(layout.lengths), 64, max(200, wanted)))


def round_tasks(problem: Problem, panels: Mapping[Pair, Delayed], start: Optimum) -> list[Delayed]:
    """For each band, a task for the best swaps with its sessions, and whether any might gain."""
    layout, measure, medoids = problem.layout, problem.measure, start.medoids
    send, sweep, pick = map(TaskGroup, ("send-points", "sweep-panel", "pick-swaps"))
    edges, size = np.array(layout.edges), short_list_size(layout, len(medoids))
    spans = [slice(edges[band.start], edges[band.stop]) for band in layout.bands]
    strips = [{strip: edges[strip] - edges[band.start] for strip in band} for band in layout.bands]
    everyone = Points.of(layout.lengths, problem.weights, start.standing)
    points = [send.hold(everyone.slice(span.start, span.stop)) for span in spans]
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
) -> tuple[Offers, bool]:
    prices = np.zeros_like(parts[0], np.float64)
    for part in parts:  # in the order of the bands, whichever finished first
        prices += part
    candidates = start + np.arange(prices.shape[1])
    free = ~np.isin(candidates, medoids)
    prices = prices.compress(free, axis=1)
    return Offers(candidates[free], changes_of(prices)).best(size), might_gain(prices)
