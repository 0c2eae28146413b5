"""Cleaning: from one query's results to a row of word keys that remembers their spelling."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from dask_seqclust.snippets.languages import stop_words
from dask_seqclust.snippets.meanings import WORDS_REMEMBERED, WordKey
from dask_seqclust.snippets.results import Result, Settings

# No phrase crosses a break.
BREAK = ""
# Of a title, and of a snippet. It bounds the work when whole pages are given.
CHARACTERS_READ = 2000

_NEXT_RESULT = "\0"
# Without spaces to go by, each character is a word, and the net finds the longer units.
_UNSPACED = r"\p{Han}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_KANA = r"\p{Hiragana}\p{Katakana}ー"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}\u200c\u200d]--[{_UNSPACED}{_KANA}]]"
_TOKEN = regex.compile(
    rf"""(
        [a-zA-Z0-9]++(?=[ ,])
      | (?:https?://|www\.)\S++
      | (?:\p{{Lu}}\.){{2,}}
      | {_LETTER}++(?:(?:['’&]|(?<=\d)[.,](?=\d)){_LETTER}++)*+(?:(?:\+\+|\#)(?!\w))?
      | [{_UNSPACED}]\p{{M}}* | [\p{{Katakana}}ー]++ | \p{{Hiragana}}++
      | (?<!\S)[^\w\s&]++(?!\S) | [^\w\s&'’-]++ | \n
    )""",
    regex.VERBOSE | regex.VERSION1,
)
_ELISION = regex.compile(r"^(?:[cdjlmnst]|qu|[dn][ae]ll|all|un)'(?=[aeiouhéèêàâîô])|'s$")
_NOT_A_WORD = regex.compile(r"[\d.,]+|\d+(?:st|nd|rd|th)|[\p{Latin}\p{Cyrillic}]|\p{Hiragana}{1,2}")
_WORD = regex.compile(r"(?!https?://|www\.)[\p{L}\p{N}]")


@dataclass(frozen=True)
class Words:
    """The kept words of all results in one row, with a `BREAK` after each clause.

    For each position, `keys` has the word's key, `owners` its result, and `places` its index in
    `pieces`, which joined give the text.
    """

    keys: list[str]
    owners: list[int]
    places: list[int]
    pieces: list[str]
    results: int

    def spelling(self, start: int, length: int = 1) -> str:
        """A phrase as its result spells it, with the stop words inside it."""
        return "".join(self.pieces[self.places[start] : self.places[start + length - 1] + 1])


def clean(results: Sequence[Result], query: str, settings: Settings, key: WordKey) -> Words:
    """Drop stop words, numbers, the query's words, and a word that repeats the one before it."""
    text = "".join(
        f"{_readable(result.title)}\n{_readable(result.snippet)} {_NEXT_RESULT} "
        for result in results
    )
    pieces = _TOKEN.split(text)
    tokens = pieces[1::2]
    key_of = token_keys(set(tokens), query, settings, key)
    keys, owners, places = [], [], []
    owner, last = 0, BREAK
    for at, token in enumerate(tokens):
        found = key_of[token]
        if found is not None and found != last:
            last = found
            keys.append(found)
            owners.append(owner)
            places.append(2 * at + 1)
        if token == _NEXT_RESULT:
            owner += 1
    return Words(keys, owners, places, pieces, len(results))


def token_keys(
    tokens: set[str], query: str, settings: Settings, key: WordKey
) -> dict[str, str | None]:
    """The key of each token: `BREAK` for punctuation, and None for a word that is dropped."""
    stops = stop_words(settings.language)
    synonyms = {
        key(normal_form(word)): key(normal_form(first)) for word, first in settings.synonyms.items()
    }
    unwanted = {key(word) for text in (query, *settings.stop_words) for word in words_in(text)}
    unwanted |= {synonyms.get(found, found) for found in unwanted}
    keys: dict[str, str | None] = {}
    for token in tokens:
        word = _word(token)
        if not word:
            keys[token] = word
        elif word in stops:
            keys[token] = None
        else:
            found = key(word) or word
            found = synonyms.get(found, found)
            keys[token] = None if found in unwanted else found
    return keys


def words_in(text: str) -> list[str]:
    """The words of a short text, in their normal form, stop words and numbers included."""
    return [normal_form(token) for token in _TOKEN.findall(_readable(text)) if _WORD.match(token)]


def normal_form(word: str) -> str:
    lower = unicodedata.normalize("NFKC", word).replace("İ", "i").lower()
    return _ELISION.sub("", lower.replace("’", "'")).strip(".")


@lru_cache(WORDS_REMEMBERED)
def _word(token: str) -> str | None:
    if not _WORD.match(token):
        return BREAK
    word = normal_form(token)
    return None if _NOT_A_WORD.fullmatch(word) else word


def _readable(text: str) -> str:
    return unicodedata.normalize("NFC", text[:CHARACTERS_READ].replace(_NEXT_RESULT, " "))
