"""One block of the matrix: how it is computed, packed and stored."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from dask_seqclust.runtime.jit import kernel
from dask_seqclust.runtime.store import Store
from dask_seqclust.sessions.align.counts import Counts, Space
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.matrix.layout import HALF_BYTE, Pair, storage
from dask_seqclust.sessions.ragged import Indices, Ragged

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

    def tile(self, top: int, left: int, size: int, space: Space | None = None) -> Counts:
        """A contiguous square of the counts, cut at the block's edges. `top` is even."""
        height, step = min(size, self.height - top), 2 if self.packed else 1
        stored = self.data[top // step : (top + height + step - 1) // step, left : left + size]
        counts: Counts = np.ndarray((step * len(stored), stored.shape[1]), stored.dtype, space)
        if self.packed:
            _unpack(self.data, top // 2, left, counts.shape[1], counts, 0)
        else:
            counts[:] = stored
        return counts[:height]

    def unpacked(self) -> Counts:
        return self.tile(0, 0, max(self.height, self.width)) if self.packed else self.data

    def unpack_into(self, out: Counts, at: int) -> None:
        """Write the counts to the columns of `out` from `at` on."""
        if self.packed and out.dtype == self.data.dtype:
            _unpack(self.data, 0, 0, self.width, out, at)
        else:
            out[:, at : at + self.width] = self.unpacked()

    def columns(self, wanted: Indices) -> Counts:
        return replace(self, data=self.data.take(wanted, axis=1)).unpacked()

    def rows(self, wanted: Indices) -> Counts:
        if not self.packed:
            return self.data[wanted]
        shifts = (4 * (wanted % 2)).astype(np.uint8)
        return self.data[wanted // 2] >> shifts[:, None] & HALF_BYTE


@kernel("counts")
def _unpack(data: Counts, top: int, left: int, width: int, counts: Counts, at: int) -> None:
    for row in range(len(counts)):
        halves, out = data[top + row // 2, left:], counts[row, at : at + width]
        for column in range(len(out)):
            out[column] = halves[column] >> 4 if row % 2 else halves[column] & HALF_BYTE


@kernel("data")
def _pack(counts: Counts, data: Counts) -> None:
    for row in range(len(counts)):
        values, halves = counts[row], data[row // 2]
        for column in range(len(halves)):
            halves[column] = halves[column] | values[column] << 4 if row % 2 else values[column]


def align_block(
    sessions: Ragged, first: Pair, second: Pair, measure: Measure, store: Store | None
) -> Block:
    """The block of two strips, each given by its start and stop."""
    shorter = sessions.slice(*first)
    rows = shorter if first == second else sessions.slice(*second)
    dtype, packed = storage(shorter.lengths[-1], measure.conversion)
    name = _stored_name(shorter, rows, measure) if store else ""
    if store and (saved := store.load(name)) is not None:
        return Block(np.frombuffer(saved, dtype).reshape(-1, len(shorter)), len(rows), packed)
    data: Counts = measure.counts(rows, shorter).astype(dtype, copy=False)
    if packed:
        counts, data = data, np.empty(((len(rows) + 1) // 2, len(shorter)), dtype)
        _pack(counts, data)
    if store:
        store.save(name, data.reshape(-1).view(np.uint8).data)
    return Block(data, len(rows), packed)


def _stored_name(shorter: Ragged, longer: Ragged, measure: Measure) -> str:
    """A digest of all that the counts depend on, so a stale block is never found."""
    facts = (FORMAT_VERSION, measure.name, measure.metric.fingerprint, len(shorter), len(longer))
    digest = hashlib.sha256(repr(facts).encode())
    for array in (shorter.offsets, longer.offsets, shorter.codes, longer.codes):
        digest.update(array.data)
    return f"blocks/{digest.hexdigest()}"
