"""One block of the matrix: how it is computed, packed and stored."""

import hashlib
from dataclasses import dataclass

import numpy as np

from dask_seqclust.runtime.store import Store
from dask_seqclust.sessions.align.counts import Counts
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.matrix.layout import BYTE, HALF_BYTE
from dask_seqclust.sessions.ragged import Ragged

FORMAT_VERSION = 1  # of the stored bytes, and of the counts' meaning


@dataclass(frozen=True, eq=False)
class Block:
    """Counts with a row for each session of the later strip, and a column for the earlier.

    In a packed block, row `r` of `data` holds row `2r` in its low half-bytes and `2r + 1` in its
    high ones.
    """

    data: Counts
    height: int
    packed: bool

    @property
    def width(self) -> int:
        return int(self.data.shape[1])

    def __sizeof__(self) -> int:  # Dask spills and moves by this
        return self.data.nbytes

    def tile(self, top: int, bottom: int, left: int = 0, right: int | None = None) -> Counts:
        """Part of the counts, unpacked. `top` is even."""
        bottom = min(bottom, self.height)
        if not self.packed:
            return self.data[top:bottom, left:right]
        halves = self.data[top // 2 : (bottom + 1) // 2, left:right]
        counts = np.empty((2 * len(halves), halves.shape[1]), np.uint8)
        np.bitwise_and(halves, HALF_BYTE, out=counts[0::2])
        np.floor_divide(halves, HALF_BYTE + 1, out=counts[1::2])  # vectorised, unlike a shift
        return counts[: bottom - top]


def align_block(
    shorter: Ragged, longer: Ragged | None, measure: Measure, store: Store | None
) -> Block:
    """The block of two strips, or of one with itself if `longer` is None."""
    rows = shorter if longer is None else longer
    longest = shorter.lengths[-1]
    packed, dtype = bool(longest <= HALF_BYTE), np.uint8 if longest <= BYTE else np.uint32
    name = _stored_name(shorter, rows, measure) if store else ""
    if store and (saved := store.load(name)) is not None:
        return Block(np.frombuffer(saved, dtype).reshape(-1, len(shorter)), len(rows), packed)
    data = measure.counts(rows, shorter).astype(dtype, copy=False)
    if packed:
        counts, data = data, data[0::2].copy()
        counts[1::2] *= HALF_BYTE + 1
        data[: len(rows) // 2] |= counts[1::2]
    if store:
        store.save(name, data.reshape(-1).view(np.uint8).data)
    return Block(data, len(rows), packed)


def _stored_name(shorter: Ragged, longer: Ragged, measure: Measure) -> str:
    """A digest of all that the counts depend on, so a stale block is never found."""
    facts = (FORMAT_VERSION, measure.name, tuple(measure.whole_scores), len(shorter), len(longer))
    digest = hashlib.sha256(repr(facts).encode())
    for array in (shorter.offsets, longer.offsets, shorter.codes, longer.codes):
        digest.update(array.data)
    return f"blocks/{digest.hexdigest()}"
