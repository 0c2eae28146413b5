"""Bags against dense arithmetic, and what the shipped vectors know."""

import numpy as np
import pytest

from dask_seqclust.snippets.similar.bags import Bags, grams
from dask_seqclust.snippets.similar.similarity import centred
from dask_seqclust.snippets.similar.word_vectors import piece_table
from dask_seqclust.snippets.words.tokens import split


def spans(text):
    tokens = split([text])
    return tokens.spans[np.flatnonzero(tokens.is_word)]


def test_cosines_of_bags():
    random = np.random.default_rng(0)
    owners, features = np.sort(random.integers(12, size=150)), random.integers(30, size=150)
    weights = random.uniform(0.2, 2, 150)
    similarity = np.ones((12, 12), np.float32)
    Bags.of(12, owners, features, weights).add_cosines(0.5, 0.7, similarity)

    counts = np.zeros((12, 30))
    np.add.at(counts, (owners, features), weights)
    rows = np.minimum(counts, counts**0.5) * np.log(13 / (counts > 0).sum(axis=0).clip(1)) ** 0.7
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    np.testing.assert_allclose(similarity, 1 + 0.5 * rows @ rows.T, rtol=1e-5)


def test_grams_are_four_letters_or_one_han_character():
    places, numbers = grams(spans("ball fußball x 手机"))
    ball, football, letter, phone = (set(numbers[places == at]) for at in range(4))
    assert [len(ball), len(football), len(letter), len(phone)] == [3, 6, 1, 2]
    assert len(ball & football) == 2


@pytest.mark.parametrize(
    ("table", "pairs"),
    [
        ("english", "opera soprano car vehicle doctor hospital"),
        ("multilingual", "fußball 足球 regierung gobierno musik музыка"),
    ],
)
def test_a_words_nearest_is_its_pair(table, pairs):
    each = np.arange(6)
    vectors = centred(piece_table(table).sums(Bags(6, each, each, np.ones(6)), spans(pairs)), 0, 1)
    assert (vectors @ vectors.T - np.eye(6)).argmax(axis=1).tolist() == [1, 0, 3, 2, 5, 4]


def test_general_frequencies():
    common, rarer, unknown = piece_table("english").frequencies(spans("time opera xyzzy"))
    assert common > rarer > unknown == 0
