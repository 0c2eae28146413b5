"""The measures that compare sequences position by position, with no gaps."""

from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any, Self

import numpy as np

from dask_seqclust.errors import InputError
from dask_seqclust.runtime.jit import kernel
from dask_seqclust.sessions.align import vectors as v
from dask_seqclust.sessions.align.costs.listed import ListedCosts, by_position
from dask_seqclust.sessions.align.counts import Counts, Distances
from dask_seqclust.sessions.align.explain import Explanation, Journey
from dask_seqclust.sessions.align.intrinsics import BYTES
from dask_seqclust.sessions.align.metrics.priced import ChosenCosts, Costs, Priced, coded_pair
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.ragged import Codes, Floats, Indices, Ragged


class _ByPosition(Priced):
    one_length = True

    def compare(self, a: Ragged, b: Ragged, a_pages: Codes, b_pages: Codes) -> Counts:
        out, lengths = np.zeros((len(a), len(b)), np.float32), np.append(a.lengths, b.lengths)
        if not out.size or not lengths.any():
            return out
        if np.ptp(lengths) or len(self.tables) not in (1, lengths[0]):
            raise InputError("this measure needs sequences of equal length; use --metric=om")
        costs = np.stack([t.between(a_pages, b_pages, self.units(t.values)) for t in self.tables])
        states, rows = _among_states(np.searchsorted(a_pages, a.codes).reshape(len(a), -1))
        columns = np.searchsorted(b_pages, b.codes).reshape(len(b), -1)
        lane = np.min_scalar_type(max(int(costs.max()) * len(states), 0xFFFF))
        profile = np.empty((*states.shape, BYTES // lane.itemsize), lane)
        _add_up(rows, states, columns, costs, self.scale, profile, profile[0, 0].copy(), out)
        return out

    def explain(self, a: Journey, b: Journey) -> Explanation:
        first, second = (side.codes[:, None] for side in coded_pair(a, b))
        priced = [(at, t) for at, t in zip(range(len(a)), cycle(self.tables)) if a[at] != b[at]]
        costs = [t.between(first[at], second[at], t.values).item() for at, t in priced]
        reason = f"costs     those of the mismatches, of which there are {len(costs)}"
        formula = " + ".join(f"{cost:.4g}" for cost in costs) or "0"
        return Explanation(a, b, [[(at, at) for at in range(len(a))]], reason, formula, sum(costs))


@dataclass(frozen=True, eq=False)
class Hamming(ChosenCosts, _ByPosition):
    constant = 1.0


@dataclass(frozen=True, eq=False)
class DynamicHamming(_ByPosition):
    """Each position has its own costs, from the changes of state around it."""

    tables: tuple[Costs, ...] = field(default=(ListedCosts(4),), kw_only=True)

    def learn(self, sessions: Sessions, weights: Floats) -> Self:
        return replace(self, tables=tuple(by_position(sessions.pages, sessions.distinct, weights)))


def _among_states(rows: Indices) -> tuple[Indices, Indices]:
    """The states at each position, padded to one number, and each row as places among them."""
    order = np.argsort(rows, axis=0)
    ascending = np.take_along_axis(rows, order, axis=0)
    ranks, places = np.cumsum(np.diff(ascending, axis=0, prepend=-1) > 0, axis=0) - 1, rows.copy()
    np.put_along_axis(places, order, ranks, axis=0)
    states = np.zeros((rows.shape[1], ranks.max() + 1), np.int64)
    states[np.arange(rows.shape[1]), ranks] = ascending
    return states, places


@kernel("profile", "sums", "out")
def _add_up(
    rows: Indices,
    states: Indices,
    columns: Indices,
    costs: Indices,
    scale: float,
    profile: Any,
    sums: Any,
    out: Distances,
) -> None:
    """A column to a lane. `profile` has the lanes' costs for each position and state of a row."""
    zero, (length, places, width) = v.zeros_of(profile), profile.shape
    for start in range(0, len(columns), width):
        lanes = min(width, len(columns) - start)
        for at in range(length):
            table = costs[at % len(costs)]
            for place, state in enumerate(states[at]):
                for lane in range(lanes):
                    profile[at, place, lane] = table[state, columns[start + lane, at]]
        for row in range(len(rows)):
            total = zero
            for at, place in enumerate(rows[row]):
                total = v.add(total, v.load(zero, profile, (at * places + place) * width))
            v.store(total, sums, 0)
            for lane in range(lanes):
                out[row, start + lane] = sums[lane] / scale
