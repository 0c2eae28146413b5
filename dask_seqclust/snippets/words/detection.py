"""Finds the language of each result.

py3langid names the languages, and stop words then tell which result is in which. So the detector
reads a few lines a query, and plain English results do not even load it.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.snippets.kernels import ShortKernel
from dask_seqclust.snippets.languages import ENGLISH, LANGUAGES, stop_words
from dask_seqclust.snippets.results import Result
from dask_seqclust.snippets.words.numbering import CodePoints, Numbers, Spans, WordList

MOST_LANGUAGES = 6
# A few foreign words are chance: "van" is also a Dutch stop word. Another language is looked for
# when they are more than this share of all words, or more than a few results have over a few.
FEW, SMALL_SHARE = 2, 0.02
RESULTS_SAMPLED, CHARACTERS_SAMPLED = 5, 80

_APOSTROPHE = ord("’")
_BITS = {language: 1 << at for at, language in enumerate(LANGUAGES)}
_NAMES = {code: name for name, code in LANGUAGES.items()}


def detect(
    results: Sequence[Result], forms: Spans, form_ids: Numbers, owners: Numbers
) -> tuple[list[str], Numbers]:
    """The languages, the commonest first, and for each result the index of its own among them.

    The results' words are `forms[form_ids]`, and each is in the result that `owners` names.
    """

    def count(marked: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(owners, (marked != 0)[form_ids], len(results))

    listed, bits = _stop_words_of_all()
    stop_in = bits[listed.find(forms)]
    not_ascii = np.zeros(len(stop_in), bool)
    _mark_other_letters(forms.text, forms.starts, forms.ends, not_ascii)
    any_stops = count(stop_in)
    votes = {ENGLISH: count(stop_in & _BITS[ENGLISH]) - count(not_ascii) / 2}
    while len(votes) < MOST_LANGUAGES:
        explained = np.max(list(votes.values()), axis=0)
        foreign = (any_stops - explained) * (any_stops > 2 * explained)
        doubtful = np.flatnonzero(foreign > FEW)
        if len(doubtful) <= FEW:
            if foreign.sum() <= max(FEW, SMALL_SHARE * len(owners)):
                break
            doubtful = np.flatnonzero(foreign)
        sample = doubtful[:: -(-len(doubtful) // RESULTS_SAMPLED)]
        if (language := _language_of([results[at] for at in sample])) in votes:
            break
        votes[language] = count(stop_in & _BITS[language])
    # A result whose stop words do not decide goes with the commonest language.
    languages = sorted(votes, key=lambda language: -votes[language].sum())
    return languages, np.argmax([votes[one] for one in languages], axis=0)


@ShortKernel
def _mark_other_letters(
    text: CodePoints, starts: Numbers, ends: Numbers, marks: NDArray[np.bool_]
) -> None:
    for word in range(len(starts)):
        for code in text[starts[word] : ends[word]]:
            marks[word] |= (code > 0x7F) & (code != _APOSTROPHE)


def _language_of(results: list[Result]) -> str:
    texts = (f"{one.title} {one.snippet}"[:CHARACTERS_SAMPLED] for one in results)
    code, _ = _detector().classify(" ".join(texts))
    return _NAMES[code]


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE)
    detector.set_languages(list(_NAMES.keys() & detector.labels))
    return detector


@cache
def _stop_words_of_all() -> tuple[WordList, Numbers]:
    """With a bit for every language in which a word is one. The last entry is for other words."""
    bits: dict[str, int] = {}
    for language, bit in _BITS.items():
        for word in filter(_is_telling, stop_words(language)):
            bits[word] = bits.get(word, 0) | bit
    return WordList.of(bits), np.array([*bits.values(), 0])


def _is_telling(word: str) -> bool:
    """Some lists also hold digits, punctuation and the whole alphabet."""
    return word[:1].isalpha() and (len(word) > 1 or not word.isascii() or word in "aeioy")
