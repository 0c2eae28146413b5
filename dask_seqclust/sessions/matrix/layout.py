"""Where the matrix is cut. It follows from the sessions' lengths alone, never from the cluster."""

from dataclasses import dataclass
from itertools import combinations_with_replacement, pairwise

import numpy as np

from dask_seqclust.sessions.align.counts import Conversion
from dask_seqclust.sessions.ragged import Indices

Pair = tuple[int, int]
HALF_BYTE, BYTE = 0xF, 0xFF  # the longest sessions whose counts fit each
# A round of swaps moves k prices a session and band, so large matrices have few, wide bands.
_MOST_SINGLE_STRIP_BANDS, _WIDE_BANDS = 32, 20
# Sweeping this few costs less than scheduling many tasks, so they get two bands.
_FEW_SESSIONS = 20_000


@dataclass(frozen=True, eq=False)
class Tiling:
    """Sessions, sorted by length, fall into *strips*, and two strips make a *block*.

    Neighbouring strips form a *band*, and the blocks between two bands a *panel*. A block is
    what one task aligns, and a panel what one task sweeps. From 20,000 to some 300,000 sessions
    they are the same.
    """

    lengths: Indices
    edges: list[int]
    conversion: Conversion

    @classmethod
    def of(cls, lengths: Indices, conversion: Conversion = Conversion.SHARE) -> "Tiling":
        count, visits = len(lengths), int(lengths.sum())
        strips = round(max(1, count**0.5 / 24, visits**0.5 / 80, count / 10_000))
        cuts = even_cuts(lengths, strips)
        if strips > 1:  # a few long sessions must not widen the counts of a whole strip
            cuts.append(int(np.searchsorted(lengths, BYTE, "right")))
        return cls(lengths, sorted({0, *cuts, count}), conversion)

    @property
    def strips(self) -> list[Pair]:
        return list(pairwise(self.edges))

    @property
    def blocks(self) -> list[Pair]:
        """The strips of each block of the upper triangle."""
        return list(combinations_with_replacement(range(len(self.edges) - 1), 2))

    @property
    def is_small(self) -> bool:
        return len(self.lengths) <= _FEW_SESSIONS

    @property
    def bands(self) -> list[range]:
        """The strips of each band."""
        strips, few = len(self.edges) - 1, self.is_small
        if not few and strips <= _MOST_SINGLE_STRIP_BANDS:
            return [range(strip, strip + 1) for strip in range(strips)]
        even = np.linspace(0, len(self.lengths), (2 if few else _WIDE_BANDS) + 1)
        nearest = np.abs(np.subtract.outer(even, self.edges)).argmin(axis=1)
        return [range(*ends) for ends in pairwise(np.unique(nearest).tolist())]

    def pairs(self, first: int, second: int) -> int:
        a, b = (self.edges[at + 1] - self.edges[at] for at in (first, second))
        return a * (a - 1) // 2 if first == second else a * b

    def cells(self, first: int, second: int) -> int:
        """The work of aligning a block."""
        a, b = (self.lengths[self.edges[at] : self.edges[at + 1]] for at in (first, second))
        return alignment_cells(a) if first == second else int(a.sum()) * int(b.sum())

    def stored_bytes(self, first: int, second: int) -> int:
        height, width = (self.edges[at + 1] - self.edges[at] for at in (second, first))
        dtype, packed = storage(self.lengths[self.edges[first + 1] - 1], self.conversion)
        return ((height + 1) // 2 if packed else height) * width * np.dtype(dtype).itemsize

    @property
    def nbytes(self) -> int:
        return sum(self.stored_bytes(*block) for block in self.blocks)


def storage(longest: int, conversion: Conversion) -> tuple[str, bool]:
    """The type of a block whose shorter sessions are so long, and whether it packs two a byte."""
    if conversion == Conversion.NONE:
        return "float32", False
    return "uint8" if longest <= BYTE else "uint32", bool(longest <= HALF_BYTE)


def even_cuts(lengths: Indices, parts: int) -> list[int]:
    """Where to cut sessions into parts of equal cost."""
    # Aligning costs by the page and storing by the session; each gets half the say.
    cost = np.cumsum(lengths + max(int(lengths.sum()), 1) / max(len(lengths), 1))
    cuts: list[int] = np.searchsorted(cost, cost[-1:] * np.arange(1, parts) / parts).tolist()
    return cuts


def alignment_cells(lengths: Indices) -> int:
    """The sum of `m * n` over all pairs."""
    return (int(lengths.sum()) ** 2 - int(lengths @ lengths)) // 2
