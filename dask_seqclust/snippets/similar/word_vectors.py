"""Static vectors of word pieces, which know that "opera" is near "soprano".

scripts/derive_word_vectors.py makes the tables, and describes their arrays.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.snippets.kernels import ShortKernel
from dask_seqclust.snippets.similar.bags import Bags
from dask_seqclust.snippets.similar.linking import Matrix
from dask_seqclust.snippets.words.numbering import (
    ABSENT,
    CodePoints,
    Numbers,
    Slots,
    Spans,
    WordList,
    extended,
    slot_of,
)

LONGEST_PIECE = 16


@dataclass(frozen=True)
class PieceTable:
    """A piece's vector is its direction times its length."""

    pieces: WordList
    per_million: NDArray[np.float32]
    lengths: NDArray[np.float32]
    directions: NDArray[np.int8]

    def frequencies(self, words: Spans) -> NDArray[np.float32]:
        """How often a million tokens of general text have each word; 0 for a rare one."""
        lines = self.pieces.find(words)
        return np.where(lines == ABSENT, 0, self.per_million[lines])

    def sums(self, bags: Bags, words: Spans) -> Matrix:
        """For each bag of `words`, the sum of the vectors of their pieces."""
        bounds = np.zeros(len(words.starts) + 1, np.int64)
        found = np.empty((words.ends - words.starts).sum(), np.int64)
        spans = words.text, words.starts, words.ends, words.digests
        _cut_up(*spans, self.pieces.digests, self.pieces.slots, found, bounds)
        sums = np.zeros((bags.results, self.directions.shape[1]), np.float32)
        cells = bags.owners, bags.features, bags.counts
        _add_up(*cells, found, bounds, self.lengths, self.directions, sums)
        return sums


@cache
def piece_table(name: str) -> PieceTable:
    file = files("dask_seqclust.snippets").joinpath("data", f"vectors-{name}.npz")
    with file.open("rb") as stream, np.load(stream) as arrays:
        codes, codebooks = arrays["codes"], arrays["codebooks"]
        bytewise = np.round(codebooks * (127 / np.abs(codebooks).max())).astype(np.int8)
        # Each short vector is copied as one item.
        shorts = bytewise.view(f"V{bytewise.shape[2]}")[..., 0]
        return PieceTable(
            WordList.of([arrays["pieces"].tobytes().decode()]),
            arrays["per_million"].astype(np.float32),
            arrays["lengths"].astype(np.float32),
            shorts[np.arange(len(shorts)), codes].view(np.int8),
        )


@ShortKernel
def _cut_up(
    text: CodePoints,
    starts: Numbers,
    ends: Numbers,
    digests: Numbers,
    known: Numbers,
    slots: Slots,
    found: Numbers,
    bounds: Numbers,
) -> None:
    """Cut each word into the longest pieces from its start: `found[bounds[i] : bounds[i + 1]]`."""
    count = 0
    for word in range(len(starts)):
        start = starts[word]
        found[count] = slots[slot_of(digests[word], known, slots)]
        if found[count] != ABSENT:
            count, start = count + 1, ends[word]
        while start < ends[word]:
            digest, longest, after = 0, ABSENT, start + 1
            for at in range(start, min(start + LONGEST_PIECE, ends[word])):
                digest = extended(digest, text[at])
                piece = slots[slot_of(digest, known, slots)]
                if piece != ABSENT:
                    longest, after = piece, at + 1
            found[count], start = longest, after
            count += longest != ABSENT
        bounds[word + 1] = count


@ShortKernel
def _add_up(
    owners: Numbers,
    words: Numbers,
    counts: NDArray[np.float64],
    found: Numbers,
    bounds: Numbers,
    lengths: NDArray[np.float32],
    directions: NDArray[np.int8],
    sums: Matrix,
) -> None:
    for cell in range(len(owners)):
        total = sums[owners[cell]]
        for piece in found[bounds[words[cell]] : bounds[words[cell] + 1]]:
            weight, direction = np.float32(counts[cell] * lengths[piece]), directions[piece]
            for at in range(len(total)):
                total[at] += weight * np.float32(direction[at])
