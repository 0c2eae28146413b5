"""How alike two results are: by the meanings they share, and by vectors of their text."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dask_seqclust.snippets.languages import web_words
from dask_seqclust.snippets.linking import Matrix
from dask_seqclust.snippets.text import Words
from dask_seqclust.snippets.word_vectors import summed_vectors

# What a word counts for, against 1 for a plain word in a snippet.
TITLE_WEIGHT = 2.0
URL_WEIGHT = 0.5
WEB_WORD_WEIGHT = 0.2
# A word in a larger share of the results is the site's name, or the query if none was given.
UBIQUITOUS, UBIQUITOUS_WITHOUT_QUERY = 0.9, 0.7
TOO_FEW_TO_TELL = 5
# Bounds the memory of the sparse product.
ROWS_AT_ONCE = 512


def describe(text: Words, urls: Words) -> tuple[csr_array, Matrix]:
    """Each result's weighted meanings, as a row of length 1, and the sum of its word vectors."""
    keys = text.keys + urls.keys
    is_word = np.fromiter(map(bool, keys), bool, len(keys))
    owners = np.array(text.owners + urls.owners, dtype=np.intp)[is_word]
    spelt = [part.pieces[place] for part in (text, urls) for place in part.places]
    spellings, spelling_ids = _numbered(list(compress(spelt, keys)))
    meanings, meaning_ids = _numbered(list(filter(None, keys)))

    def counts(weights: NDArray[np.float64], ids: NDArray[np.intp], columns: int) -> csr_array:
        return csr_array((weights.astype(np.float32), (owners, ids)), (text.results, columns))

    web = web_words()
    by_word = np.array([WEB_WORD_WEIGHT if word.lower() in web else 1 for word in spellings])
    by_field = np.append(np.where(text.in_title, TITLE_WEIGHT, 1), [URL_WEIGHT] * len(urls.keys))
    weights = by_field[is_word] * by_word[spelling_ids]
    bags = counts(weights, meaning_ids, len(meanings))

    frequencies = np.bincount(bags.indices)
    share = UBIQUITOUS if text.query else UBIQUITOUS_WITHOUT_QUERY
    tells = frequencies <= max(share * text.results, TOO_FEW_TO_TELL)
    tells[[at for at, meaning in enumerate(meanings) if meaning in text.query]] = False
    # The root, as a topic's words are frequent ones, which plain IDF would mute.
    rarity = np.sqrt(np.log((text.results + 1) / frequencies)) * tells
    bags.data = np.minimum(bags.data, np.sqrt(bags.data)) * rarity[bags.indices]
    rows = np.repeat(np.arange(text.results), np.diff(bags.indptr))
    bags.data /= np.sqrt(np.bincount(rows, bags.data**2))[rows] + 1e-12

    spelling_counts = counts(weights * tells[meaning_ids], spelling_ids, len(spellings))
    return bags.astype(np.float32), summed_vectors(spelling_counts, spellings)


def centred(vectors: Matrix, share: float) -> Matrix:
    """Unit vectors less a share of their mean, which is what all results have in common."""
    unit = _unit_rows(vectors)
    # A result without words stays at zero, and so near nothing.
    return _unit_rows(unit - share * unit.mean(axis=0) * unit.any(axis=1, keepdims=True))


def similarities(meanings: csr_array, vectors: Matrix) -> Matrix:
    """The sum of the dot products of both kinds of rows, for every pair of different results."""
    similarity = vectors @ vectors.T
    columns = meanings.T.tocsr()
    for start in range(0, len(vectors), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        similarity[rows] += (meanings[rows] @ columns).toarray()
    np.fill_diagonal(similarity, 0)
    return similarity


def _unit_rows(vectors: Matrix) -> Matrix:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


def _numbered(items: Sequence[str]) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct items in order of appearance, and the place of each item among them."""
    places = {item: place for place, item in enumerate(dict.fromkeys(items))}
    return list(places), np.fromiter(map(places.__getitem__, items), np.intp, len(items))
