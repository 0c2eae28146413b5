"""Counts the sessions that hold each page, and each step from one page to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

# Sessions are taken about this many pages at a time, which bounds memory and keeps sorts in cache.
BATCH_PAGES = 1 << 18


@dataclass(frozen=True, eq=False)
class Tally:
    """Sorted, distinct `items`, and the weight of the sessions that hold each."""

    items: Indices
    counts: Floats

    @classmethod
    def of_sorted(cls, items: Indices, counts: Floats) -> "Tally":
        firsts = np.flatnonzero(np.diff(items, prepend=-1))
        return cls(items[firsts], np.add.reduceat(counts, firsts))

    @classmethod
    def total(cls, parts: Sequence["Tally"]) -> "Tally":
        nothing = np.empty(0, np.int64)
        items = np.concatenate([nothing, *(part.items for part in parts)])
        counts = np.concatenate([np.empty(0), *(part.counts for part in parts)])
        order = np.argsort(items, kind="stable")  # a merge, as the parts are sorted
        return cls.of_sorted(items[order], counts[order])

    def counts_of(self, items: Indices) -> Floats:
        if not len(self.items):
            return np.zeros(len(items))
        places = np.searchsorted(self.items[:-1], items)
        return np.where(self.items[places] == items, self.counts[places], 0)


def tally_pages_and_steps(
    distinct: Ragged, rows: Indices, weights: Floats, page_count: int
) -> tuple[Tally, Tally]:
    """Over the given non-empty sessions. The step from `a` to `b` is `a * page_count + b`."""
    # An item and the number of its session within the batch share one 63-bit sort key.
    owner_bits = min(BATCH_PAGES.bit_length(), 63 - (page_count**2).bit_length())
    ends = np.cumsum(distinct.offsets[rows + 1] - distinct.offsets[rows])
    cuts = np.flatnonzero(np.diff(ends >> (owner_bits - 1), prepend=-1, append=-1))
    pages, steps = [], []
    for start, stop in pairwise(cuts):
        batch, batch_weights = distinct.take(rows[start:stop]), weights[start:stop]
        codes = batch.codes.astype(np.int64)
        owners = np.repeat(np.arange(len(batch)), batch.lengths)
        page_keys = codes << owner_bits | owners
        step_keys = (codes[:-1] * page_count << owner_bits) + page_keys[1:]
        pages.append(_once_a_session(page_keys, owner_bits, batch_weights))
        within = owners[:-1] == owners[1:]
        steps.append(_once_a_session(step_keys[within], owner_bits, batch_weights))
    return Tally.total(pages), Tally.total(steps)


def _once_a_session(keys: Indices, owner_bits: int, weights: Floats) -> Tally:
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return Tally.of_sorted(keys >> owner_bits, weights[keys & ((1 << owner_bits) - 1)])
