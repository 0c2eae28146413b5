"""How alike two results are: by the meanings they share, and by vectors of their text."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dask_seqclust.snippets.languages import web_words
from dask_seqclust.snippets.similar.linking import Matrix
from dask_seqclust.snippets.similar.word_vectors import summed_vectors
from dask_seqclust.snippets.words.text import BREAK, Words, numbered

# What a word counts for, against 1 for a plain word in a snippet.
TITLE_WEIGHT = 2.0
URL_WEIGHT = 0.5
WEB_WORD_WEIGHT = 0.2
# A word in a larger share of the results is the site's name, or the query if none was given.
UBIQUITOUS, UBIQUITOUS_WITHOUT_QUERY = 0.9, 0.7
TOO_FEW_TO_TELL = 5
# Bounds the memory of the sparse product.
ROWS_AT_ONCE = 512


def describe(words: Words) -> tuple[csr_array, Matrix]:
    """Each result's weighted meanings, as a row of length 1, and the sum of its word vectors.

    The first half of the results of `words` are the texts, and the second half their URLs.
    """
    results = words.results // 2
    in_url, owners = np.divmod(np.array(words.owners, dtype=np.intp), results)
    is_web = np.fromiter(map(web_words().__contains__, map(str.lower, words.tokens)), bool)
    by_field = np.where(in_url, URL_WEIGHT, np.where(words.in_title, TITLE_WEIGHT, 1))
    weights = by_field * np.where(is_web, WEB_WORD_WEIGHT, 1)[words.token_ids]

    meanings, meaning_of = numbered(words.token_keys)
    meaning_ids = meaning_of[words.token_ids]
    cells, cell_of = np.unique(owners * len(meanings) + meaning_ids, return_inverse=True)
    rows, columns = np.divmod(cells, len(meanings))
    frequencies = np.bincount(columns, minlength=len(meanings))
    tells = _telling(meanings, frequencies, results, words.query)

    counts = np.bincount(cell_of, weights) * tells[columns]
    # The root of IDF, as a topic's words are frequent ones, which plain IDF would mute.
    rarity = np.sqrt(np.log((results + 1) / frequencies[columns]))
    values = np.minimum(counts, np.sqrt(counts)) * rarity
    values /= np.sqrt(np.bincount(rows, values**2))[rows] + 1e-12

    # A meaning that only one result has adds to no product.
    shared = (values * (frequencies[columns] > 1)).astype(np.float32)
    bags = csr_array((shared, (rows, columns)), (results, len(meanings)))
    counted = (weights * tells[meaning_ids]).astype(np.float32)
    tokens = csr_array((counted, (owners, words.token_ids)), (results, len(words.tokens)))
    return bags, summed_vectors(tokens, words.tokens)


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


def _telling(
    meanings: list[str], frequencies: NDArray[np.intp], results: int, query: frozenset[str]
) -> NDArray[np.bool_]:
    """Which meanings can tell results apart, given the number of results that have each."""
    tells = np.ones(len(meanings), dtype=bool)
    tells[[meanings.index(key) for key in {BREAK, *query}.intersection(meanings)]] = False
    share = UBIQUITOUS if query else UBIQUITOUS_WITHOUT_QUERY
    ubiquitous = tells & (frequencies > max(share * results, TOO_FEW_TO_TELL))
    # If they are most of the text, they are its topic: the results are near copies.
    if 2 * frequencies[ubiquitous].sum() > frequencies[tells].sum():
        return tells
    return tells & ~ubiquitous


def _unit_rows(vectors: Matrix) -> Matrix:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)
