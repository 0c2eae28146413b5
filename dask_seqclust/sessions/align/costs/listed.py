"""Costs that are the same for all pairs of states but those listed, and how they are learned."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Annotated, Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.ragged import Codes, Floats, Indices, Ragged

LARGEST_COST = 1e12
_Price = Annotated[float, msgspec.Meta(ge=0, le=LARGEST_COST)]
_Place = Annotated[int, msgspec.Meta(ge=0)]


class StoredCosts(msgspec.Struct):
    usual: _Price | None
    states: tuple[str, ...]
    pairs: list[tuple[_Place, _Place, _Price]]  # two places in `states`, and their cost

    def __post_init__(self) -> None:
        if any(max(pair[:2]) >= len(self.states) for pair in self.pairs):
            raise ValueError("a pair of costs names a state that is not listed")


@dataclass(frozen=True, eq=False)
class ListedCosts:
    """Each of the `pairs` of `states` has its price. With no `usual` cost, all must be listed."""

    usual: float | None
    states: tuple[str, ...] = ()
    pairs: Indices = field(default_factory=lambda: np.empty((0, 2), np.int64))
    prices: Floats = field(default_factory=lambda: np.empty(0))
    codes: Indices = field(default_factory=lambda: np.empty(0, np.int64))  # of the states, or -1

    @classmethod
    def restored(cls, stored: StoredCosts) -> Self:
        listed = np.array(stored.pairs, float).reshape(-1, 3)
        return cls(stored.usual, stored.states, listed[:, :2].astype(np.int64), listed[:, 2])

    def stored(self) -> StoredCosts:
        pairs = zip(*self.pairs.T.tolist(), self.prices.tolist(), strict=True)
        return StoredCosts(self.usual, self.states, list(pairs))

    @property
    def values(self) -> Floats:
        """Every cost that `between` can give, whatever the pages. The last is a page's own, 0."""
        return np.append(self.prices, [self.usual or 0, 0])

    @property
    def fingerprint(self) -> bytes:
        return self.values.tobytes() + self.codes[self.pairs].tobytes()

    def tied_to(self, pages: Sequence[str]) -> Self:
        if self.usual is None and (lacking := set(pages) - set(self.states)):
            raise InputError(
                f'the costs lack the state "{min(lacking)}"; give it a row and a column in --costs'
            )
        code_of = {page: code for code, page in enumerate(pages if self.states else ())}
        return replace(self, codes=np.array([code_of.get(s, -1) for s in self.states], np.int64))

    def between(self, a: Codes, b: Codes, values: NDArray[Any]) -> NDArray[Any]:
        """A row for each of the ascending pages `a`, and a column for each of `b`.

        `values` stand in for the table's own, as whole numbers or gains may.
        """
        costs = np.full((len(a), len(b)), values[-2])
        in_a, in_b = _places(self.codes, a), _places(self.codes, b)
        for first, second in (self.pairs.T, self.pairs.T[::-1]):
            both = (in_a[first] >= 0) & (in_b[second] >= 0)
            costs[in_a[first[both]], in_b[second[both]]] = values[:-2][both]
        twins = _places(a, b)
        costs[twins >= 0, twins[twins >= 0]] = values[-1]
        return costs


def _places(codes: Indices | Codes, among: Codes) -> Indices:
    places = among.searchsorted(codes)
    return np.where(among.searchsorted(codes, "right") > places, places, -1)


def from_transitions(pages: Sequence[str], sessions: Ragged, weights: Floats) -> ListedCosts:
    """2, less the chance that either state is followed by the other."""
    leaves = np.ones(len(sessions.codes), bool)
    leaves[sessions.offsets[1:][sessions.lengths > 0] - 1] = False
    at, by_step = np.flatnonzero(leaves), np.repeat(weights, (sessions.lengths - 1).clip(0))
    return _less_chances(pages, 2, [_chances(sessions.codes[at], sessions.codes[at + 1], by_step)])


def by_position(pages: Sequence[str], sessions: Ragged, weights: Floats) -> list[ListedCosts]:
    """4, less those chances on the step before a position and on the step after it.

    The sessions have one length. At either end, the only step counts twice.
    """
    positions = sessions.codes.reshape(len(sessions), -1).T
    steps = [_chances(before, after, weights) for before, after in pairwise(positions)]
    if not steps:
        return [ListedCosts(4)]
    return [_less_chances(pages, 4, near) for near in pairwise([steps[0], *steps, steps[-1]])]


def _chances(before: Codes, after: Codes, weights: Floats) -> tuple[Indices, Floats]:
    """Each change of state, as two codes in one number, and its share of the first one's steps."""
    changes = (before != after) & (weights > 0)
    keys = before[changes].astype(np.int64) << 32 | after[changes]
    keys, places = np.unique(keys, return_inverse=True)
    return keys, np.bincount(places, weights[changes]) / np.bincount(before, weights)[keys >> 32]


def _less_chances(
    pages: Sequence[str], usual: float, steps: Sequence[tuple[Indices, Floats]]
) -> ListedCosts:
    keys, chances = map(np.concatenate, zip(*steps, strict=True))
    either_way = np.sort(np.stack(np.divmod(keys, 1 << 32), axis=1))
    pairs, places = np.unique(either_way, axis=0, return_inverse=True)
    used, pairs = np.unique(pairs, return_inverse=True)
    prices = (usual - np.bincount(places.ravel(), chances)).round(12).clip(0)
    return ListedCosts(usual, tuple(pages[code] for code in used), pairs.reshape(-1, 2), prices)
