"""How much each word of the results says about their topics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.snippets.languages import ENGLISH, page_words, web_words
from dask_seqclust.snippets.results import Result
from dask_seqclust.snippets.similar.bags import Amounts
from dask_seqclust.snippets.similar.word_vectors import PieceTable, piece_table
from dask_seqclust.snippets.words.boilerplate import boilerplate
from dask_seqclust.snippets.words.numbering import ABSENT, listed
from dask_seqclust.snippets.words.text import Words

WEB_WORD_WEIGHT = 0.2
BOILERPLATE_WEIGHT = 0.35
# A word counts less, the more often than this a million tokens of general text have it.
COMMON = 40
# With a smaller share of English results, words are compared as in any language.
MOSTLY = 0.8


@dataclass(frozen=True)
class WordWeights:
    """At each position of the words, 1 or less.

    `substance` is less for boilerplate and web words, and `rarity` for words that any text has.
    `naming` is less for all of these, and for page words.
    """

    in_english: bool
    table: PieceTable
    substance: Amounts
    rarity: Amounts
    naming: Amounts


def weigh(words: Words, results: Sequence[Result]) -> WordWeights:
    def among(known: frozenset[str]) -> NDArray[np.bool_]:
        return np.not_equal(listed(known).find(words.forms), ABSENT)[words.form_ids]

    in_english = words.languages.get(ENGLISH, 0) >= MOSTLY * words.results
    table = piece_table("english" if in_english else "multilingual")
    repeated = boilerplate(words, results)
    # However long a footer is, it counts as one word at most.
    substance = np.where(repeated, 1 / np.maximum(repeated, 1 / BOILERPLATE_WEIGHT), 1)
    substance[among(web_words())] *= WEB_WORD_WEIGHT
    frequencies = table.frequencies(words.forms).astype(np.float64)
    rarity = np.sqrt(COMMON / (COMMON + frequencies))[words.form_ids]
    naming = substance * np.sqrt(rarity)
    naming[among(page_words())] *= WEB_WORD_WEIGHT
    return WordWeights(in_english, table, substance, rarity, naming)
