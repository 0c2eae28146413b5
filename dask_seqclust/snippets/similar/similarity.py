"""How alike two results are: by the words and parts of words they share, and by word vectors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.snippets.similar.bags import Amounts, Bags, grams
from dask_seqclust.snippets.similar.linking import Matrix
from dask_seqclust.snippets.similar.weights import WordWeights
from dask_seqclust.snippets.words.numbering import ABSENT, holders, numbered
from dask_seqclust.snippets.words.text import SNIPPET, URL, Words

# What a word counts for in a title, a snippet and a URL.
FIELD_WEIGHTS = np.array([2.25, 1, 0.75])
# ... and if it has no capital, as names have, or stands next to a word of the query.
LOWER_CASE_WEIGHT, BESIDE_QUERY_WEIGHT = 0.75, 1.5
# A word in a larger share of the results is the site's name, or the query if none was given.
UBIQUITOUS, UBIQUITOUS_WITHOUT_QUERY = 0.9, 0.7
TOO_FEW_TO_TELL = 5
# "Jaguar" is more often the car, and "jaguars" the cat.
QUERY_SPELLING_WEIGHT = 0.03


@dataclass(frozen=True)
class Blend:
    """What similarity is made of. The shares of meanings and `grams` add up to 1."""

    vectors: float
    # The share of their mean that the vectors lose.
    centring: float
    grams: float
    # Any two texts share some grams. A pair loses this share of the similarity due to chance.
    levelling: float


def similarities(words: Words, weighed: WordWeights, blend: Blend) -> Matrix:
    """The similarity of every two results, and 0 between a result and itself."""
    told = np.flatnonzero(_tells(words))
    size, owners, form_ids = words.results, words.owners[told], words.form_ids[told]
    weights = (_prominence(words) * weighed.substance)[told]

    summed = weighed.table.sums(Bags.of(size, owners, form_ids, weights), words.forms)
    dense = np.hstack([centred(summed, blend.centring) * blend.vectors**0.5, _spellings(words)])
    similarity: Matrix = dense @ dense.T

    weights *= weighed.rarity[told]
    Bags.of(size, owners, words.key_ids[told], weights).add_cosines(1 - blend.grams, similarity)
    if blend.grams:
        places, numbers = grams(words.forms[form_ids])
        Bags.of(size, owners[places], numbers, weights[places]).add_cosines(blend.grams, similarity)
    np.fill_diagonal(similarity, 0)
    if blend.levelling:
        means = similarity.mean(axis=1)
        chance = blend.levelling * (means - means.mean() / 2)
        similarity -= chance
        similarity -= chance[:, None]
        np.fill_diagonal(similarity, 0)
    return similarity


def centred(vectors: Matrix, share: float) -> Matrix:
    """Unit vectors less a share of their mean, which is what all results have in common."""
    unit = _unit_rows(vectors)
    # A result without words stays at zero, and so near nothing.
    return _unit_rows(unit - share * unit.mean(axis=0) * unit.any(axis=1, keepdims=True))


def _prominence(words: Words) -> Amounts:
    weights, in_text = FIELD_WEIGHTS[words.fields], words.fields != URL
    weights[in_text & ~words.tokens.has_capital[words.places]] *= LOWER_CASE_WEIGHT
    beside_query = np.zeros_like(in_text)
    beside_query[1:] = words.in_query[:-1]
    beside_query[:-1] |= words.in_query[1:]
    weights[in_text & beside_query] *= BESIDE_QUERY_WEIGHT
    return np.asarray(weights)


def _tells(words: Words) -> NDArray[np.bool_]:
    """Where the words stand that can tell results apart."""
    tells: NDArray[np.bool_] = (words.key_ids != ABSENT) & ~words.in_query
    share = UBIQUITOUS if words.in_query.any() else UBIQUITOUS_WITHOUT_QUERY
    most = max(share * words.results, TOO_FEW_TO_TELL)
    ubiquitous = tells & (holders(words.key_ids, words.owners) > most)
    # If they are most of the text, they are its topic: the results are near copies.
    return tells if 2 * ubiquitous.sum() > tells.sum() else tells & ~ubiquitous


def _spellings(words: Words) -> Matrix:
    """For each result, how its snippet's spelling of the query differs from the usual one."""
    found = np.flatnonzero(words.in_query & (words.fields == SNIPPET))
    has_capital = words.tokens.has_capital[words.places[found]]
    spellings, firsts = numbered(2 * words.form_ids[found] + has_capital)
    used = np.zeros((words.results, len(firsts)), np.float32)
    used[words.owners[found], spellings] = 1
    spells = used.any(axis=1, keepdims=True)
    used = _unit_rows(used)
    unusual = (used - used.sum(axis=0) / max(int(spells.sum()), 1)) * spells
    return np.asarray(unusual * QUERY_SPELLING_WEIGHT**0.5, np.float32)


def _unit_rows(vectors: Matrix) -> Matrix:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-12)[:, None], dtype=np.float32)
