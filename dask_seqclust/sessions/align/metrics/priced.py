"""What the measures with costs of substitution share.

They add whole numbers of a small unit, and divide once. Sums are then exact, so that equal
distances stay equal whichever block or lane they were found in.
"""

import hashlib
import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, Self

import msgspec
import numpy as np

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.align.costs.given import read_costs
from dask_seqclust.sessions.align.costs.listed import ListedCosts, StoredCosts, from_transitions
from dask_seqclust.sessions.align.costs.paths import PathCosts
from dask_seqclust.sessions.align.counts import Conversion, Counts
from dask_seqclust.sessions.align.explain import Journey
from dask_seqclust.sessions.align.metrics.interface import Metric
from dask_seqclust.sessions.collection import Sessions, as_sessions
from dask_seqclust.sessions.ragged import Codes, Floats, Indices, Ragged

Costs = ListedCosts | PathCosts
_USUAL_TABLE, _LARGEST_TABLE = 2**24, 2**27  # entries, for the pages of one block
# The largest cost gets 22 bits, so that 500 gaps of two sessions fit a 32-bit lane. It gets more
# if the least would otherwise be off by over a part in 30,000.
_USUAL_BITS, _LEAST_BITS, _MOST_BITS = 22, 15, 40


@dataclass(frozen=True, eq=False)
class Priced(Metric):
    """`tables` has the costs of substitution: one for all positions, or one for each."""

    tables: tuple[Costs, ...] = field(default=(), kw_only=True)

    conversion = Conversion.NONE

    @abstractmethod
    def compare(self, a: Ragged, b: Ragged, a_pages: Codes, b_pages: Codes) -> Counts:
        """As `fill`, given the ascending pages of each side."""

    @property
    def amounts(self) -> Floats:
        """All that a distance can be a sum of."""
        return np.concatenate([table.values for table in self.tables])

    @cached_property
    def scale(self) -> float:
        """How many units make 1. Costs of up to three decimals are whole numbers of them."""
        amounts = self.amounts[self.amounts > 0] if self.amounts.any() else np.ones(1)
        least, most = np.log2(1000 * np.array([amounts.min(), amounts.max()]))
        bits = min(max(_USUAL_BITS - most, _LEAST_BITS - least), _MOST_BITS - most)
        fine = 1000 * 2.0 ** math.floor(bits)
        return float(fine) / int(np.gcd.reduce(np.rint(amounts * fine).astype(np.int64)))

    def units(self, amounts: Any) -> Indices:
        return np.asarray(np.rint(amounts * self.scale), np.int64)

    def fill(self, a: Ragged, b: Ragged) -> Counts:
        """In halves, where a table of the two sides' pages would be large."""
        a_pages, b_pages = (np.flatnonzero(np.bincount(s.codes)).astype(np.int32) for s in (a, b))
        entries = len(self.tables) * len(a_pages) * len(b_pages)
        if entries > _USUAL_TABLE and len(a) > 1 and (len(a_pages) > len(b_pages) or len(b) == 1):
            return np.vstack([self.fill(half, b) for half in _halves(a)])
        if entries > _USUAL_TABLE and len(b) > 1:
            return np.hstack([self.fill(a, half) for half in _halves(b)])
        if entries > _LARGEST_TABLE:
            raise InputError(
                f"sessions of {len(a_pages):,} and {len(b_pages):,} distinct pages have too many "
                "for a measure with costs; group the pages, or set such sessions aside"
            )
        return self.compare(a, b, a_pages, b_pages)

    def tied_to(self, pages: Sequence[str]) -> Self:
        return replace(self, tables=tuple(table.tied_to(pages) for table in self.tables))

    @cached_property
    def fingerprint(self) -> tuple[object, ...]:
        digest = hashlib.sha256(self.amounts.tobytes())
        for table in self.tables:
            digest.update(table.fingerprint)
        return self.scale, digest.hexdigest()

    def to_json(self) -> dict[str, Any]:
        return {"learned": [t.stored() for t in self.tables if isinstance(t, ListedCosts)]}

    @classmethod
    def restored(cls, options: dict[str, Any], learned: Any) -> Self:
        stored = msgspec.convert(learned, Annotated[list[StoredCosts], msgspec.Meta(min_length=1)])
        return cls(**options, tables=tuple(map(ListedCosts.restored, stored)))


@dataclass(frozen=True, eq=False)
class ChosenCosts(Priced):
    """The user chooses the `costs`. A table of their own goes by "table" once it is read."""

    costs: Any

    constant = 2.0

    def __post_init__(self) -> None:
        if self.tables:
            return
        if isinstance(self.costs, str) and self.costs in ("constant", "transitions", "urls"):
            table = PathCosts() if self.costs == "urls" else ListedCosts(self.constant)
            vars(self).update(tables=(table,))
        else:
            vars(self).update(costs="table", tables=(read_costs(self.costs),))

    def learn(self, sessions: Sessions, weights: Floats) -> Self:
        if self.costs != "transitions":
            return self
        return replace(self, tables=(from_transitions(sessions.pages, sessions.distinct, weights),))

    def to_json(self) -> dict[str, Any]:
        learned = {} if self.costs in ("constant", "urls") else super().to_json()
        return {"costs": self.costs, **learned}

    @classmethod
    def restored(cls, options: dict[str, Any], learned: Any) -> Self:
        if options["costs"] in ("constant", "urls"):
            return cls(**options)
        return super().restored(options, learned)


def coded_pair(a: Journey, b: Journey) -> tuple[Ragged, Ragged]:
    pair = as_sessions([a, b])
    return pair.distinct.take(pair.rows[:1]), pair.distinct.take(pair.rows[1:])


def _halves(sessions: Ragged) -> tuple[Ragged, Ragged]:
    return sessions.slice(0, len(sessions) // 2), sessions.slice(len(sessions) // 2, len(sessions))
