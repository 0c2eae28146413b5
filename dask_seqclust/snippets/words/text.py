"""Cleaning: from one query's results to a row of word keys that remembers their spelling."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.snippets.languages import AUTO, ENGLISH
from dask_seqclust.snippets.results import Result, Settings
from dask_seqclust.snippets.words.detection import detect
from dask_seqclust.snippets.words.meanings import KeyByLanguage
from dask_seqclust.snippets.words.numbering import ABSENT, Numbers, Spans, numbered
from dask_seqclust.snippets.words.tokens import CHARACTERS_READ, Tokens, split, term_pattern
from dask_seqclust.snippets.words.vocabulary import BREAK, vocabulary

TITLE, SNIPPET, URL = FIELDS = range(3)

_SCHEME = re.compile(r"https?://(?:www\.)?")
_ONLY_LETTERS = {code: " " for code in range(1, 128) if not chr(code).isalpha()}


@dataclass(frozen=True)
class Words:
    """The kept words of all results in one row, with a `BREAK` after each clause.

    Each array has an entry for every position. `places` is its index among `tokens`, `owners` its
    result, and `fields` one of `FIELDS`. `form_ids` is its index in `forms`, the distinct words.
    `key_ids` is the index of its key's first entry in `key_names`, or `ABSENT` at a break.
    `languages` has the commonest first, each with its number of results.
    """

    tokens: Tokens
    places: Numbers
    owners: Numbers
    fields: Numbers
    form_ids: Numbers
    key_ids: Numbers
    in_query: NDArray[np.bool_]
    forms: Spans
    key_names: list[str | None]
    languages: dict[str, int]
    results: int

    @cached_property
    def keys(self) -> list[str]:
        return [(key != ABSENT and self.key_names[key]) or BREAK for key in self.key_ids.tolist()]

    @cached_property
    def _spans(self) -> tuple[list[int], list[int]]:
        spans = self.tokens.spans
        return spans.starts[self.places].tolist(), spans.ends[self.places].tolist()

    def spelling(self, start: int, length: int = 1) -> str:
        """A phrase as its result spells it, with the stop words inside it."""
        starts, ends = self._spans
        return self.tokens.text[starts[start] : ends[start + length - 1]]


def clean(
    results: Sequence[Result],
    query: str,
    settings: Settings,
    key: KeyByLanguage,
    *,
    whole: bool = False,
) -> Words:
    """Drop stop words, numbers, the query's words, and a word that repeats the one before it.

    With `whole`, URLs are read too, and numbers and the query's words stay, as they are part of
    names such as "Fahrenheit 451".
    """
    synonyms = tuple(settings.synonyms.items())
    urls = _url_words([result.url if whole else "" for result in results])
    texts = [
        x for one, url in zip(results, urls, strict=False) for x in (one.title, one.snippet, url)
    ]
    tokens = split([*texts, query], term_pattern(settings.stop_words.union(*synonyms)))
    owners = tokens.fields // len(FIELDS)
    fields, of_query = tokens.fields - owners * len(FIELDS), owners == len(results)
    form_ids, firsts = numbered(tokens.spans.digests)
    forms = tokens.spans[firsts]

    languages, language_ids = [settings.language], np.zeros(len(results), np.int64)
    if settings.language == AUTO:
        prose = np.flatnonzero(tokens.is_word & ~of_query & (fields != URL))
        languages, language_ids = detect(results, forms, form_ids[prose], owners[prose])

    # A key for each form in each language, after the two that stand for no word.
    names, spelt = [None, BREAK], forms.strings()
    for language in (languages := languages or [ENGLISH]):
        names += map(vocabulary(key, language, settings.stop_words, synonyms).__getitem__, spelt)
    numbers, firsts = numbered(np.fromiter(map(hash, names), np.int64, len(names)))
    by_language = firsts[numbers[2:]].reshape(len(languages), -1)
    key_ids = by_language[np.append(language_ids, 0)[owners], form_ids]
    dropped = of_query | (tokens.is_word & (key_ids == 0))
    key_ids[~tokens.is_word | (key_ids == 1)] = ABSENT

    is_query_key = np.zeros(len(names) + 1, bool)
    is_query_key[by_language[:, form_ids[of_query & tokens.is_word]]] = True
    in_query = is_query_key[key_ids]
    kept = np.flatnonzero(~(dropped if whole else dropped | in_query | tokens.is_number))
    kept = kept[np.diff(key_ids[kept], prepend=ABSENT) != 0]
    sizes = np.bincount(language_ids, minlength=len(languages)).tolist()
    return Words(
        tokens,
        kept,
        owners[kept],
        fields[kept],
        form_ids[kept],
        key_ids[kept],
        in_query[kept],
        forms=forms,
        key_names=names,
        languages=dict(zip(languages, sizes, strict=True)),
        results=len(results),
    )


def _url_words(urls: list[str]) -> list[str]:
    joined = "\0".join([unquote(url[:CHARACTERS_READ]).replace("\0", " ") for url in urls])
    return _SCHEME.sub("", joined).translate(_ONLY_LETTERS).split("\0")
