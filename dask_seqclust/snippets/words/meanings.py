"""Word keys: what a word in lower case is compared by, its stem or its WordNet meaning."""

import lzma
import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import cast

import Stemmer

from dask_seqclust.snippets.languages import ENGLISH

WordKey = Callable[[str], str]
KeyByLanguage = Callable[[str], WordKey]
# Their hypernym, and then the words of one meaning, the commonest first.
Synonyms = list[str]
_NO_HYPERNYM = "-"

# A Korean word without its particle, or the first six letters of a Latin or Cyrillic word.
_ROUGH_STEM = re.compile(
    r"[가-힣]{2,}?(?=(?:에서|에게|으로|[은는이가을를의에와과도로])$)|[a-zß-ӿ]{6}"
)
# WordNet lists irregular forms only.
_ENDINGS_BY_LAST_LETTER = {
    "s": [("s", ""), ("es", ""), ("ies", "y")],
    "d": [("ed", "e"), ("ed", "")],
    "g": [("ing", "e"), ("ing", "")],
}


@cache
def stem_key(language: str) -> WordKey:
    if language not in Stemmer.algorithms():
        return _rough_stem
    return cast(WordKey, Stemmer.Stemmer(language, 0).stemWord)


@cache
def meaning_key(language: str) -> WordKey:
    """The stem of the commonest word that means the same. WordNet knows English only."""
    stem = stem_key(language)
    if language != ENGLISH:
        return stem
    return _WordNet(lambda line: stem(line[1]), otherwise=stem).__getitem__


def hypernym(word: str) -> str | None:
    """The kind of thing that an English word names: "poodle" gives "dog"."""
    return None if (kind := _hypernyms()[word]) == _NO_HYPERNYM else kind


def _rough_stem(word: str) -> str:
    return found[0] if (found := _ROUGH_STEM.match(word)) else word


class _WordNet(dict[str, str]):
    """A fact about the meaning of each English word, however it is inflected."""

    def __init__(self, fact: Callable[[Synonyms], str], otherwise: WordKey) -> None:
        packed = files("dask_seqclust.snippets").joinpath("data/meanings.txt.xz").read_bytes()
        _format, *lines = lzma.decompress(packed).decode().splitlines()
        for line in map(str.split, lines):
            known = fact(line)
            for word in line[1:]:
                self[word] = known
        self._otherwise = otherwise

    def __missing__(self, word: str) -> str:
        for ending, replacement in _ENDINGS_BY_LAST_LETTER.get(word[-1:], ()):
            if word.endswith(ending) and (known := self.get(word[: -len(ending)] + replacement)):
                return known
        return self._otherwise(word)


@cache
def _hypernyms() -> _WordNet:
    return _WordNet(lambda line: line[0], otherwise=lambda _: _NO_HYPERNYM)
