"""Sessions as integer page codes in two flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.int32]
Indices = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Ragged:
    """Session `i` is `codes[offsets[i]:offsets[i + 1]]`, and `offsets[0]` is 0."""

    codes: Codes
    offsets: Indices

    @classmethod
    def from_lengths(cls, codes: NDArray[Any], lengths: NDArray[Any] | Sequence[int]) -> "Ragged":
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=offsets[1:])
        return cls(np.ascontiguousarray(codes, np.int32), offsets)

    @classmethod
    def joined(cls, parts: Sequence["Ragged"]) -> "Ragged":
        codes = np.concatenate([part.codes for part in parts])
        return cls.from_lengths(codes, np.concatenate([part.lengths for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, session: int) -> Codes:
        return self.codes[self.offsets[session] : self.offsets[session + 1]]

    @property
    def lengths(self) -> Indices:
        return np.diff(self.offsets)

    @property
    def on_one_page(self) -> NDArray[np.bool_]:
        """Whether each session has one page only, however often."""
        filled = self.lengths > 0
        starts = self.offsets[:-1][filled]
        lowest, highest = (end.reduceat(self.codes, starts) for end in (np.minimum, np.maximum))
        filled[filled] = lowest == highest
        return filled

    def __sizeof__(self) -> int:  # Dask places tasks by this
        return self.codes.nbytes + self.offsets.nbytes

    def slice(self, start: int, stop: int) -> "Ragged":
        offsets = self.offsets[start : stop + 1]
        return Ragged(self.codes[offsets[0] : offsets[-1]], offsets - offsets[0])

    def take(self, sessions: NDArray[Any]) -> "Ragged":
        starts = self.offsets[sessions]
        lengths = self.offsets[sessions + 1] - starts
        shift = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
        return Ragged.from_lengths(self.codes[np.arange(len(shift)) + shift], lengths)

    def distinct(self) -> tuple[Indices, Indices]:
        """One position for each distinct session, and each session's place among those.

        The order is canonical: by length, then by codes.
        """
        lengths = self.lengths
        by_length = np.argsort(lengths, kind="stable")
        cuts = np.flatnonzero(np.diff(lengths[by_length], prepend=-1, append=-1))
        # Big-endian bytes sort as the numbers do.
        digits = self.codes.astype(np.min_scalar_type(self.codes.max(initial=0)).newbyteorder(">"))
        firsts, places, seen = [np.empty(0, np.int64)], np.empty(len(self), np.int64), 0
        for start, stop in pairwise(cuts):
            group = by_length[start:stop]
            rows = digits[self.offsets[group, None] + np.arange(lengths[group[0]])]
            _, first, place = np.unique(_sort_keys(rows), return_index=True, return_inverse=True)
            firsts.append(group[first])
            places[group] = seen + place
            seen += len(first)
        return np.concatenate(firsts), places


def _sort_keys(rows: NDArray[Any]) -> NDArray[Any]:
    """A value for each row that sorts as its bytes do: where it fits, an integer, for speed."""
    raw = rows.view(np.uint8)
    if raw.shape[1] > 8:
        return raw.view(f"V{raw.shape[1]}").ravel()
    padded = np.zeros((len(raw), 8), np.uint8)
    padded[:, : raw.shape[1]] = raw
    return padded.view(">u8").ravel().astype(np.uint64)
