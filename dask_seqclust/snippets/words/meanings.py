"""Word keys: what a word in lower case is compared by, its stem or its WordNet meaning."""

import lzma
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import cast

import Stemmer

from dask_seqclust.snippets.languages import ENGLISH

WordKey = Callable[[str], str]
KeyByLanguage = Callable[[str], WordKey]

# WordNet lists irregular forms only.
_ENDINGS_BY_LAST_LETTER = {
    "s": [("s", ""), ("es", ""), ("ies", "y")],
    "d": [("ed", "e"), ("ed", "")],
    "g": [("ing", "e"), ("ing", "")],
}


@cache
def stem_key(language: str) -> WordKey:
    if language not in Stemmer.algorithms():
        return str
    return cast(WordKey, Stemmer.Stemmer(language, 0).stemWord)


@cache
def meaning_key(language: str) -> WordKey:
    """The stem of the commonest word that means the same. WordNet knows English only."""
    stem = stem_key(language)
    if language != ENGLISH:
        return stem

    def meaning(word: str) -> str:
        entry = _entry(word)
        return stem(entry[1] if entry else word)

    return meaning


def hypernym(word: str) -> str | None:
    """The kind of thing that an English word names: "poodle" gives "dog"."""
    entry = _entry(word)
    return entry[0] if entry and entry[0] != "-" else None


def _entry(word: str) -> list[str]:
    """The hypernym of a word, then its synonyms; empty for a word that WordNet lacks."""
    table = _table()
    if word in table:
        return table[word].split()
    for ending, replacement in _ENDINGS_BY_LAST_LETTER.get(word[-1:], ()):
        if word.endswith(ending) and (base := word.removesuffix(ending) + replacement) in table:
            return table[base].split()
    return []


@cache
def _table() -> dict[str, str]:
    packed = files("dask_seqclust.snippets").joinpath("data/meanings.txt.xz").read_bytes()
    _format, *lines = lzma.decompress(packed).decode().splitlines()
    return {word: line for line in lines for word in line.split()[1:]}
