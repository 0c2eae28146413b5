"""How alike two results are: by the words and parts of words they share, and by word vectors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.snippets.similar.bags import Amounts, Bags, grams
from dask_seqclust.snippets.similar.linking import Matrix
from dask_seqclust.snippets.similar.weights import WordWeights
from dask_seqclust.snippets.words.numbering import ABSENT, numbered
from dask_seqclust.snippets.words.text import SNIPPET, Words

# What a word counts for, in a title, a snippet and a URL. Names have capitals, and a word next to
# the query often tells its sense.
_IN_TEXT = np.outer([0.8, 1], [1, 1.5])  # [has a capital, is beside the query]
PROMINENCE = np.array([2.25 * _IN_TEXT, _IN_TEXT, np.full((2, 2), 0.75)])
# A word in a larger share of the results is the site's name, or the query if none was given.
UBIQUITOUS, UBIQUITOUS_WITHOUT_QUERY = 0.9, 0.7
TOO_FEW_TO_TELL = 5
# What results have in common beyond these is not their language, but their topic.
MOST_CENTRING, MOST_CHANCE = 0.57, 0.025
# "Jaguar" is more often the car, and "jaguars" the cat.
QUERY_SPELLING_WEIGHT = 0.035


@dataclass(frozen=True)
class Blend:
    """What similarity is made of. The shares of meanings and `grams` add up to 1."""

    vectors: float
    # The share of their mean that the vectors lose.
    centring: float
    grams: float
    # Any two texts share some grams. A pair loses this share of the similarity due to chance.
    levelling: float
    # The power of IDF. A topic's words are frequent ones, which plain IDF would mute.
    idf: float


def similarities(words: Words, weighed: WordWeights, blend: Blend) -> Matrix:
    """The similarity of every two results, and 0 between a result and itself."""
    told = np.flatnonzero(_tells(words))
    size, owners, form_ids = words.results, words.owners[told], words.form_ids[told]
    weights = (_prominence(words) * weighed.substance)[told]

    similarity = _by_vectors(words, weighed, Bags.of(size, owners, form_ids, weights), blend)

    weights *= weighed.rarity[told]
    meanings = Bags.of(size, owners, words.key_ids[told], weights)
    meanings.add_cosines(1 - blend.grams, blend.idf, similarity)
    if blend.grams:
        places, numbers = grams(words.forms[form_ids])
        parts = Bags.of(size, owners[places], numbers, weights[places])
        parts.add_cosines(blend.grams, blend.idf, similarity)
    np.fill_diagonal(similarity, 0)
    if blend.levelling:
        means = similarity.mean(axis=1)
        means *= MOST_CHANCE / max(float(means.mean()), MOST_CHANCE)
        chance = blend.levelling * (means - means.mean() / 2)
        similarity -= chance
        similarity -= chance[:, None]
        np.fill_diagonal(similarity, 0)
    return similarity


def _by_vectors(words: Words, weighed: WordWeights, forms: Bags, blend: Blend) -> Matrix:
    vectors = centred(weighed.table.sums(forms, words.forms), blend.centring, blend.vectors)
    vectors = np.hstack([vectors, _spellings(words)])
    return np.asarray(vectors @ vectors.T)


def centred(vectors: Matrix, share: float, weight: float) -> Matrix:
    """Vectors less a share of their mean direction, whose products are `weight` times cosines."""
    scales = _scales(vectors)
    mean = scales @ vectors / len(vectors)
    # The mean of a few results is mostly themselves.
    most = MOST_CENTRING * len(vectors) / (len(vectors) + 3)
    mean *= min(share, most / max(float(np.linalg.norm(mean)), 1e-12))
    moved: Matrix = vectors * scales[:, None]
    moved -= mean
    # A result without words stays at zero, and so near nothing.
    moved *= (_scales(moved) * (scales > 0) * weight**0.5)[:, None]
    return moved


def _prominence(words: Words) -> Amounts:
    beside_query = np.zeros_like(words.in_query)
    beside_query[1:] = words.in_query[:-1]
    beside_query[:-1] |= words.in_query[1:]
    has_capital = words.tokens.has_capital[words.places]
    return PROMINENCE.take(words.fields * 4 + has_capital * 2 + beside_query)


def _tells(words: Words) -> NDArray[np.bool_]:
    """Where the words stand that can tell results apart."""
    tells: NDArray[np.bool_] = (words.key_ids != ABSENT) & ~words.in_query
    share = UBIQUITOUS if words.in_query.any() else UBIQUITOUS_WITHOUT_QUERY
    most = max(share * words.results, TOO_FEW_TO_TELL)
    ubiquitous = tells & (words.spread > most)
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
    used *= _scales(used)[:, None]
    unusual = (used - used.sum(axis=0) / max(int(spells.sum()), 1)) * spells
    return np.asarray(unusual * QUERY_SPELLING_WEIGHT**0.5, np.float32)


def _scales(vectors: Matrix) -> NDArray[np.float32]:
    """What brings each row to length 1, or 0 for an empty row."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray((lengths > 0) / np.maximum(lengths, 1e-12), np.float32)
