"""Cleaning: from one query's results to a row of word keys that remembers their spelling."""

import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from dask_seqclust.snippets.languages import stop_words
from dask_seqclust.snippets.meanings import WORDS_REMEMBERED, WordKey, stem_key
from dask_seqclust.snippets.results import Result, Settings

# No phrase crosses a break.
BREAK = ""
# Of a title, and of a snippet. It bounds the work when whole pages are given.
CHARACTERS_READ = 2000

_NEXT_FIELD = "\0"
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
      | (?<!\S)[^\w\s&]++(?!\S) | [^\w\s&'’-]++
    )""",
    regex.VERBOSE | regex.VERSION1,
)
_ELISION = regex.compile(r"^(?:[cdjlmnst]|qu|[dn][ae]ll|all|un)'(?=[aeiouhéèêàâîô])|'s$")
_NOT_A_WORD = regex.compile(r"[\p{Latin}\p{Cyrillic}]|\p{Hiragana}{1,2}")
_WORD = regex.compile(r"(?!https?://|www\.)[\p{L}\p{N}]")


@dataclass(frozen=True)
class Words:
    """The kept words of all results in one row, with a `BREAK` after each clause.

    For each position, `keys` has the word's key, `owners` its result, `in_title` its field, and
    `places` its index in `pieces`, which joined give the text. `query` has the query's keys.
    """

    keys: list[str]
    owners: list[int]
    in_title: list[bool]
    places: list[int]
    pieces: list[str]
    query: frozenset[str]
    results: int

    def positions(self, result: int) -> range:
        return range(bisect_left(self.owners, result), bisect_left(self.owners, result + 1))

    def spelling(self, start: int, length: int = 1) -> str:
        """A phrase as its result spells it, with the stop words inside it."""
        return "".join(self.pieces[self.places[start] : self.places[start + length - 1] + 1])


def clean(
    results: Sequence[Result], query: str, settings: Settings, key: WordKey, *, names: bool = False
) -> Words:
    """Drop stop words, numbers, the query's words, and a word that repeats the one before it.

    With `names`, numbers and the query's words stay, as they are part of "Fahrenheit 451".
    """
    text = "".join(
        f"{_readable(field)} {_NEXT_FIELD} "
        for result in results
        for field in (result.title, result.snippet)
    )
    pieces = _TOKEN.split(text)
    tokens = pieces[1::2]
    key_of = _token_key(settings, key)
    in_query = frozenset(filter(None, map(key_of, _TOKEN.findall(_readable(query)))))
    key_by_token = {token: key_of(token) for token in set(tokens)}
    if not names:
        for token, found in key_by_token.items():
            if found and (found in in_query or is_number(found)):
                key_by_token[token] = None

    keys, fields, places = [], [], []
    field, last = 0, BREAK
    for at, token in enumerate(tokens):
        found = key_by_token[token]
        if found is not None and found != last:
            last = found
            keys.append(found)
            fields.append(field)
            places.append(2 * at + 1)
        if token == _NEXT_FIELD:
            field += 1
    owners, in_title = [field // 2 for field in fields], [field % 2 == 0 for field in fields]
    return Words(keys, owners, in_title, places, pieces, in_query, len(results))


def is_number(key: str) -> bool:
    return key[0].isdigit() and key[-1].isdigit()


def words_in(text: str) -> list[str]:
    """The words of a short text, in their normal form, stop words and numbers included."""
    return [normal_form(token) for token in _TOKEN.findall(_readable(text)) if _WORD.match(token)]


def normal_form(word: str) -> str:
    lower = unicodedata.normalize("NFKC", word).replace("İ", "i").lower()
    return _ELISION.sub("", lower.replace("’", "'")).strip(".")


def _token_key(settings: Settings, key: WordKey) -> Callable[[str], str | None]:
    """Gives a token's key: `BREAK` for punctuation, and None for a stop word."""
    stops = stop_words(settings.language)
    users_keys = {
        key(normal_form(word)): key(normal_form(first)) for word, first in settings.synonyms.items()
    }
    # A break keeps the user's stop words even out of the middle of a label.
    stem = stem_key(settings.language)
    unwanted = {stem(word) for text in settings.stop_words for word in words_in(text)}

    def key_of(token: str) -> str | None:
        word = _word(token)
        if not word:
            return word
        if unwanted and stem(word) in unwanted:
            return BREAK
        if word in stops:
            return None
        found = key(word) or word
        return users_keys.get(found, found)

    return key_of


@lru_cache(WORDS_REMEMBERED)
def _word(token: str) -> str | None:
    if not _WORD.match(token):
        return BREAK
    word = normal_form(token)
    return None if _NOT_A_WORD.fullmatch(word) else word


def _readable(text: str) -> str:
    return unicodedata.normalize("NFC", text[:CHARACTERS_READ].replace(_NEXT_FIELD, " "))
