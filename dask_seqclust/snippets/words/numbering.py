"""Gives equal words and phrases equal numbers, so that all later work is on arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import inner
from dask_seqclust.snippets.kernels import ShortKernel

Numbers = NDArray[np.int64]
Slots = NDArray[np.int32]
CodePoints = NDArray[np.uint32]

ABSENT = -1
# Digests have 63 bits, so two of a million words share one with a chance of 1 in 10⁷.
_DIGEST_BITS = (1 << 63) - 1
_NEWLINE = ord("\n")
_ODD = 0x2545F4914F6CDD1D


@dataclass(frozen=True)
class Spans:
    """Words as spans of one text, with a number for each that stands for its characters."""

    text: CodePoints
    starts: Numbers
    ends: Numbers
    digests: Numbers

    @classmethod
    def of(cls, text: CodePoints, starts: Numbers, ends: Numbers) -> "Spans":
        digests = np.empty(len(starts), np.int64)
        _digest(text, starts, ends, digests)
        return cls(text, starts, ends, digests)

    def __getitem__(self, chosen: Numbers) -> "Spans":
        return Spans(self.text, self.starts[chosen], self.ends[chosen], self.digests[chosen])

    def strings(self) -> list[str]:
        """No span may hold a line end."""
        joined = np.empty((self.ends - self.starts + 1).sum(), np.uint32)
        _join(self.text, self.starts, self.ends, joined)
        return joined.tobytes().decode("utf-32-le").split("\n")[:-1]


@dataclass(frozen=True)
class WordList:
    """A hash table that kernels can read."""

    digests: Numbers
    slots: Slots

    @classmethod
    def of(cls, lines: Iterable[str]) -> "WordList":
        text = code_points("\n".join(["", *lines, ""]))
        edges = np.flatnonzero(text == _NEWLINE)
        digests = Spans.of(text, edges[:-1] + 1, edges[1:]).digests
        slots = _slots_for(digests)
        _number(digests, slots, np.empty_like(digests), np.empty_like(digests))
        return cls(digests, slots)

    def find(self, words: Spans) -> Numbers:
        """The line of each word, or `ABSENT`."""
        lines = np.empty_like(words.digests)
        _find(words.digests, self.digests, self.slots, lines)
        return lines


listed = cache(WordList.of)


def code_points(text: str) -> CodePoints:
    """Half of a surrogate pair, as a snippet that was cut short may have, becomes "?"."""
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)


def numbered(values: Numbers) -> tuple[Numbers, Numbers]:
    """Numbers from 0 in order of appearance, and where each first stands. `ABSENT` stays."""
    numbers, firsts = np.empty_like(values), np.empty_like(values)
    return numbers, firsts[: _number(values, _slots_for(values), numbers, firsts)]


def holders(numbers: Numbers, owners: Numbers) -> Numbers:
    """At each position, how many owners have its number. An owner's positions lie together."""
    size = numbers.max(initial=0) + 2
    counts, last_owners = np.zeros(size, np.int64), np.full(size, ABSENT)
    _count_holders(numbers, owners, last_owners, counts)
    return counts[numbers]


def _slots_for(values: Numbers) -> Slots:
    return np.full(2 << len(values).bit_length(), ABSENT, np.int32)


@inner
def extended(digest: int, item: int) -> int:
    """The digest of a row of items, from that of all but the last."""
    mixed = (digest + item + 1) * _ODD
    return (mixed ^ (mixed >> 29)) & _DIGEST_BITS


@inner
def slot_of(value: int, values: Numbers, slots: Slots) -> int:
    """The slot that has the value's position among `values`, or else a free one."""
    mask = len(slots) - 1
    slot = (value * _ODD >> 32) & mask
    while slots[slot] != ABSENT and values[slots[slot]] != value:
        slot = (slot + 1) & mask
    return slot


@ShortKernel
def _digest(text: CodePoints, starts: Numbers, ends: Numbers, digests: Numbers) -> None:
    for span in range(len(starts)):
        digest = 0
        for code in text[starts[span] : ends[span]]:
            digest = extended(digest, code)
        digests[span] = digest


@ShortKernel
def _join(text: CodePoints, starts: Numbers, ends: Numbers, joined: CodePoints) -> None:
    size = 0
    for span in range(len(starts)):
        for code in text[starts[span] : ends[span]]:
            joined[size], size = code, size + 1
        joined[size], size = _NEWLINE, size + 1


@ShortKernel
def _number(values: Numbers, slots: Slots, numbers: Numbers, firsts: Numbers) -> int:
    count = 0
    for at in range(len(values)):
        numbers[at] = ABSENT
        if values[at] != ABSENT:
            slot = slot_of(values[at], values, slots)
            if slots[slot] == ABSENT:
                slots[slot], firsts[count], numbers[at] = at, at, count
                count += 1
            else:
                numbers[at] = numbers[slots[slot]]
    return count


@ShortKernel
def _find(digests: Numbers, known: Numbers, slots: Slots, lines: Numbers) -> None:
    for at in range(len(digests)):
        lines[at] = slots[slot_of(digests[at], known, slots)]


@ShortKernel
def _count_holders(
    numbers: Numbers, owners: Numbers, last_owners: Numbers, counts: Numbers
) -> None:
    for at in range(len(numbers)):
        if numbers[at] != ABSENT and last_owners[numbers[at]] != owners[at]:
            last_owners[numbers[at]] = owners[at]
            counts[numbers[at]] += 1
