"""Moves sessions, one at a time, to the group whose other members foretell them best.

A session is left out of its own group's counts. Otherwise its rare pages would hold it wherever it
began, which is why plain EM ends in poor optima where pages are many.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import inner, kernel
from dask_seqclust.sessions.cluster.mixture.clues import Evidence
from dask_seqclust.sessions.cluster.mixture.counts import prior, tally
from dask_seqclust.sessions.ragged import Floats, Indices

_NEGLIGIBLE = -8  # the log of a chance


class _Visits(NamedTuple):
    starts: Indices
    clues: NDArray[np.uint32]
    amounts: NDArray[np.float32]
    totals: Floats


class _Tallies(NamedTuple):
    labels: Indices
    sizes: Indices
    counts: Floats  # with the prior
    logs: NDArray[np.float32]
    totals: Floats
    log_totals: Floats
    scores: NDArray[np.float32]  # of the session in hand


def anneal(
    evidence: Evidence,
    start: Indices,
    k: int,
    temperatures: Iterable[float],
    rng: np.random.Generator,
) -> Indices:
    """Sweep once at each temperature, which is in nats a clue. No group is emptied."""
    totals, counts = evidence.sum(axis=1), tally(evidence, start, k)
    counts += prior(counts.sum(axis=1))[:, None]
    clues, amounts = evidence.indices.astype(np.uint32), evidence.data.astype(np.float32)
    visits = _Visits(evidence.indptr.astype(np.int64), clues, amounts, totals)
    groups = _Tallies(
        start.astype(np.int64),
        np.bincount(start, minlength=k),
        counts,
        np.log(counts).astype(np.float32),
        counts.sum(axis=0),
        np.log(counts.sum(axis=0)),
        np.empty(k, np.float32),
    )
    for temperature in temperatures:
        order, luck = rng.permutation(len(start)), rng.random(len(start))
        _sweep(visits, order, luck, float(temperature * totals.mean()), groups)
    return groups.labels


@kernel("groups")
def _sweep(visits: _Visits, order: Indices, luck: Floats, heat: float, groups: _Tallies) -> None:
    for session in order:
        old = groups.labels[session]
        if groups.sizes[old] > 1:
            _score(visits, session, groups)
            new = _draw(groups.scores, heat, luck[session])
            if new != old:
                _count(visits, session, groups, old, -1)
                _count(visits, session, groups, new, 1)
                groups.labels[session] = new


@inner
def _score(visits: _Visits, session: int, groups: _Tallies) -> None:
    scores, own, total = groups.scores, groups.labels[session], visits.totals[session]
    for group in range(len(scores)):
        scores[group] = -total * groups.log_totals[group]
    at_home = -total * np.log(groups.totals[own] - total)
    for at in range(visits.starts[session], visits.starts[session + 1]):
        clue, amount = visits.clues[at], visits.amounts[at]
        for group in range(len(scores)):
            scores[group] += amount * groups.logs[clue, group]
        at_home += amount * np.log(np.float32(groups.counts[clue, own] - amount))
    scores[own] = at_home


@inner
def _draw(scores: NDArray[np.float32], heat: float, luck: float) -> int:
    best = 0
    for group in range(len(scores)):
        if scores[group] > scores[best]:
            best = group
    if heat == 0:
        return best
    top, total = scores[best], np.float32(0)
    for group in range(len(scores)):
        odds = np.float32((scores[group] - top) / heat)
        if odds > _NEGLIGIBLE:
            total += np.exp(odds)
        scores[group] = total
    for group in range(len(scores)):
        if scores[group] > luck * total:
            return group
    return best


@inner
def _count(visits: _Visits, session: int, groups: _Tallies, group: int, sign: int) -> None:
    for at in range(visits.starts[session], visits.starts[session + 1]):
        clue = visits.clues[at]
        groups.counts[clue, group] += sign * visits.amounts[at]
        groups.logs[clue, group] = np.log(np.float32(groups.counts[clue, group]))
    groups.sizes[group] += sign
    groups.totals[group] += sign * visits.totals[session]
    groups.log_totals[group] = np.log(groups.totals[group])
