"""Results as bags of weighted features, such as meanings, and the cosines between them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import inner
from dask_seqclust.snippets.kernels import ShortKernel
from dask_seqclust.snippets.similar.linking import Matrix
from dask_seqclust.snippets.words.numbering import (
    ABSENT,
    CodePoints,
    Numbers,
    Spans,
    extended,
    numbered,
)

Amounts = NDArray[np.float64]

_KANA, _HAN, _HANGUL, _MORE_HAN = 0x3041, 0x3400, 0xAC00, 0xF900


@dataclass(frozen=True)
class Bags:
    """A sparse matrix, a row a result, as the list of its cells."""

    results: int
    owners: Numbers
    features: Numbers
    counts: Amounts

    @classmethod
    def of(cls, results: int, owners: Numbers, features: Numbers, weights: Amounts) -> "Bags":
        """Add up a feature's weights in each result, whose entries lie together."""
        cells = np.empty_like(owners), np.empty_like(features), np.zeros_like(weights)
        last_cells = np.full(features.max(initial=0) + 1, ABSENT)
        size = _gather(owners, features, weights, last_cells, *cells)
        counts = cells[2][:size]
        # Repeats count less and less.
        return cls(results, cells[0][:size], cells[1][:size], np.minimum(counts, np.sqrt(counts)))

    def add_cosines(self, share: float, idf: float, similarity: Matrix) -> None:
        """Add a share of the cosine of every two bags, weighted by this power of IDF."""
        frequencies = np.bincount(self.features)
        rarity = np.log((self.results + 1) / np.arange(1, self.results + 1)) ** idf
        values = self.counts * rarity[frequencies[self.features] - 1]
        lengths = np.sqrt(np.bincount(self.owners, values**2) / share)
        values /= lengths[self.owners]
        starts = np.cumsum(frequencies) - frequencies
        columns = np.empty(len(values), np.uint32), np.empty(len(values), np.float32)
        _multiply(self.owners, self.features, values, starts, starts.copy(), *columns, similarity)


def grams(words: Spans) -> tuple[Numbers, Numbers]:
    """The short runs of characters in the words: for each, the index of its word, and its number.

    By them the parts of a compound match, and so do the forms of a word that no stemmer knows.
    """
    places, digests = np.empty((2, (words.ends - words.starts + 1).sum()), np.int64)
    count = _list_grams(words.text, words.starts, words.ends, places, digests)
    return places[:count], numbered(digests[:count])[0]


@inner
def _gram_length(code: int) -> int:
    """Four letters say about as much as two kana or Korean syllables, or one Han character."""
    if code < _KANA:
        return 4
    return 2 if code < _HAN or _HANGUL <= code < _MORE_HAN else 1


@ShortKernel
def _list_grams(
    text: CodePoints, starts: Numbers, ends: Numbers, places: Numbers, digests: Numbers
) -> int:
    count = 0
    for word in range(len(starts)):
        start, end, length = starts[word], ends[word], _gram_length(text[starts[word]])
        # A word's two ends count as characters.
        edge = 1 if length > 1 else 0
        for first in range(start - edge, max(end + edge - length, start - edge) + 1):
            digest = 0
            for at in range(first, first + length):
                digest = extended(digest, text[at] * (start <= at < end))
            places[count], digests[count] = word, digest
            count += 1
    return count


@ShortKernel
def _gather(
    owners: Numbers,
    features: Numbers,
    weights: Amounts,
    last_cells: Numbers,
    cell_owners: Numbers,
    cell_features: Numbers,
    counts: Amounts,
) -> int:
    size = 0
    for at in range(len(owners)):
        cell = last_cells[features[at]]
        if cell == ABSENT or cell_owners[cell] != owners[at]:
            cell = last_cells[features[at]] = size
            cell_owners[cell], cell_features[cell] = owners[at], features[at]
            size += 1
        counts[cell] += weights[at]
    return size


@ShortKernel
def _multiply(
    owners: Numbers,
    features: Numbers,
    values: Amounts,
    column_starts: Numbers,
    column_ends: Numbers,
    column_owners: NDArray[np.uint32],
    column_values: NDArray[np.float32],
    similarity: Matrix,
) -> None:
    """A sparse matrix times its transpose, added straight to a dense one."""
    for cell in range(len(owners)):
        at = column_ends[features[cell]]
        column_owners[at], column_values[at] = owners[cell], values[cell]
        column_ends[features[cell]] += 1
    for cell in range(len(owners)):
        row, value = similarity[owners[cell]], np.float32(values[cell])
        column = slice(column_starts[features[cell]], column_ends[features[cell]])
        others, their_values = column_owners[column], column_values[column]
        for at in range(len(others)):
            row[others[at]] += value * their_values[at]
