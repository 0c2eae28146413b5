"""Cleaning: from one query's results to a row of word keys that remembers their spelling."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.snippets.languages import stop_words
from dask_seqclust.snippets.results import Result, Settings
from dask_seqclust.snippets.words.meanings import WordKey, stem_key
from dask_seqclust.snippets.words.tokens import (
    is_number,
    is_too_short,
    is_word,
    normal_form,
    readable,
    token_pattern,
)

# No phrase crosses a break.
BREAK = ""
TOKENS_REMEMBERED = 1 << 16

_NEXT_FIELD = "\0"


@dataclass(frozen=True)
class Words:
    """The kept words of all results in one row, with a `BREAK` after each clause.

    For each position, `keys` has the word's key, `owners` its result, `in_title` its field, and
    `places` its index in `pieces`, which joined give the text. `token_ids` has its index in
    `tokens`, the distinct spellings, whose keys are `token_keys`. `query` has the query's keys.
    """

    keys: list[str]
    owners: list[int]
    in_title: NDArray[np.bool_]
    places: list[int]
    pieces: list[str]
    token_ids: NDArray[np.intp]
    tokens: list[str]
    token_keys: list[str]
    query: frozenset[str]
    results: int

    def positions(self, result: int) -> range:
        return range(bisect_left(self.owners, result), bisect_left(self.owners, result + 1))

    def spelling(self, start: int, length: int = 1) -> str:
        """A phrase as its result spells it, with the stop words inside it."""
        return "".join(self.pieces[self.places[start] : self.places[start + length - 1] + 1])

    def of_first(self, results: int) -> "Words":
        end = bisect_left(self.owners, results)
        rows = ("keys", "owners", "in_title", "places", "token_ids")
        return replace(self, results=results, **{row: getattr(self, row)[:end] for row in rows})


def clean(
    results: Sequence[Result], query: str, settings: Settings, key: WordKey, *, names: bool = False
) -> Words:
    """Drop stop words, numbers, the query's words, and a word that repeats the one before it.

    With `names`, numbers and the query's words stay, as they are part of "Fahrenheit 451".
    """
    synonyms = tuple(settings.synonyms.items())
    token, key_of = _vocabulary(key, settings.language, frozenset(settings.stop_words), synonyms)
    fields = (field for result in results for field in (result.title, result.snippet))
    pieces = token.split("".join(f"{readable(field)} {_NEXT_FIELD} " for field in fields))
    tokens, token_ids = numbered(pieces[1::2])
    in_query = frozenset(filter(None, map(key_of, token.findall(readable(query)))))
    found = list(map(key_of, tokens))
    if not names:
        found = [None if key and (key in in_query or is_number(key)) else key for key in found]

    token_keys = [key or BREAK for key in found]
    key_ids = numbered([BREAK, *token_keys])[1][token_ids + 1]
    kept = np.flatnonzero(np.array([key is not None for key in found], dtype=bool)[token_ids])
    kept = kept[np.diff(key_ids[kept], prepend=0) != 0]
    ends_field = token_ids == (tokens.index(_NEXT_FIELD) if results else -1)
    field = (np.cumsum(ends_field) - ends_field)[kept]
    return Words(
        keys=list(map(token_keys.__getitem__, token_ids[kept].tolist())),
        owners=(field // 2).tolist(),
        in_title=field % 2 == 0,
        places=(2 * kept + 1).tolist(),
        pieces=pieces,
        token_ids=token_ids[kept],
        tokens=tokens,
        token_keys=token_keys,
        query=in_query,
        results=len(results),
    )


def numbered(items: Sequence[str]) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct items in order of appearance, and the index of each item among them."""
    index: dict[str, int] = defaultdict(count().__next__)
    indices = np.fromiter(map(index.__getitem__, items), np.intp, len(items))
    return list(index), indices


@lru_cache(8)
def _vocabulary(
    key: WordKey, language: str, users_stops: frozenset[str], synonyms: tuple[tuple[str, str], ...]
) -> tuple[re.Pattern[str], Callable[[str], str | None]]:
    """The pattern of a token, and its key: `BREAK` for punctuation, and None for a stop word."""
    stops, stem = stop_words(language), stem_key(language)
    unwanted = {stem(normal_form(word)) for word in users_stops}
    counts_as = {key(normal_form(word)): key(normal_form(first)) for word, first in synonyms}

    @lru_cache(TOKENS_REMEMBERED)
    def key_of(token: str) -> str | None:
        word = normal_form(token)
        # As a break, the user's stop word stays even out of the middle of a label.
        if not is_word(token) or (unwanted and stem(word) in unwanted):
            return BREAK
        if word in stops or is_too_short(word):
            return None
        found = key(word) or word
        return counts_as.get(found, found)

    return token_pattern(chain(users_stops, *synonyms)), key_of
