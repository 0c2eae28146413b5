"""Cleaning: from one query's results to a row of word keys that remembers their spelling."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

import numpy as np

from dask_seqclust.snippets.kernels import ShortKernel
from dask_seqclust.snippets.languages import AUTO
from dask_seqclust.snippets.results import Result, Settings
from dask_seqclust.snippets.words.detection import detect
from dask_seqclust.snippets.words.meanings import KeyByLanguage
from dask_seqclust.snippets.words.numbering import ABSENT, Numbers, Spans, holders, numbered
from dask_seqclust.snippets.words.tokens import (
    CHARACTERS_READ,
    Marks,
    Tokens,
    joined,
    split,
    term_pattern,
)
from dask_seqclust.snippets.words.vocabulary import BREAK, Vocabulary, vocabulary

FIELDS = 3
TITLE, SNIPPET, URL = range(FIELDS)

_STOP_WORD = -2
_SCHEME = re.compile(r"https?://(?:www\.)?")
_ONLY_LETTERS = re.sub(rb"[\x01-@[-`{-\x7f]", b" ", bytes(range(256)))


@dataclass(frozen=True)
class Words:
    """The kept words of all results in one row, with a `BREAK` after each clause.

    Each array has an entry for every position. `places` is its index among `tokens`, `owners` its
    result, and `fields` its field. `form_ids` is its index in `forms`, the distinct words.
    `key_ids` are equal where keys are, and `ABSENT` at a break. `languages` has the commonest
    first, each with its number of results.
    """

    tokens: Tokens
    places: Numbers
    owners: Numbers
    fields: Numbers
    form_ids: Numbers
    key_ids: Numbers
    in_query: Marks
    forms: Spans
    vocabularies: list[Vocabulary]
    languages: dict[str, int]
    results: int

    @cached_property
    def keys(self) -> list[str]:
        spelt, ids = self.forms.strings(), self.key_ids.tolist()
        used, names = set(ids), dict[int, str | None]()
        for language, known in enumerate(self.vocabularies):
            own = [key_id for key_id in used if key_id // len(spelt) == language]
            keys = known.keys([spelt[key_id % len(spelt)] for key_id in own])
            names.update(zip(own, keys, strict=True))
        return [names.get(key_id) or BREAK for key_id in ids]

    @cached_property
    def spread(self) -> Numbers:
        """At each position, the number of results that have its key."""
        return holders(self.key_ids, self.owners)

    def spelling(self, start: int, length: int = 1) -> str:
        """A phrase as its result spells it, with the stop words inside it."""
        spans, place = self.tokens.spans, self.places.item
        first, last = place(start), place(start + length - 1)
        return self.tokens.text[spans.starts.item(first) : spans.ends.item(last)]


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
    texts = [""] * (FIELDS * len(results))
    texts[TITLE::FIELDS] = [result.title for result in results]
    texts[SNIPPET::FIELDS] = [result.snippet for result in results]
    if whole and any(result.url for result in results):
        texts[URL::FIELDS] = _url_words([result.url for result in results])
    tokens = split([*texts, query], term_pattern(settings.stop_words.union(*synonyms)))
    form_ids, firsts = numbered(tokens.spans.digests)
    forms = tokens.spans[firsts]
    languages, language_ids = _languages(settings.language, results, tokens, forms, form_ids)
    vocabularies = [vocabulary(key, one, settings.stop_words, synonyms) for one in languages]
    query_start = int(tokens.fields.searchsorted(len(texts)))
    is_used = np.zeros((len(languages), len(firsts)), bool)
    is_used[language_ids[tokens.fields[:query_start] // FIELDS], form_ids[:query_start]] = True
    is_used[:, form_ids[query_start:]] = True
    key_table = _key_ids(forms, vocabularies, is_used)
    is_query_key = _marked(key_table, form_ids[query_start:][tokens.is_word[query_start:]])

    rows = np.empty((5, query_start), np.int64)
    given = tokens.fields[:query_start], form_ids, tokens.is_word, tokens.is_number
    count = _keep(*given, language_ids, key_table, is_query_key, whole, rows)
    places, owners, fields, form_ids, key_ids = rows[:, :count]
    sizes = np.bincount(language_ids, minlength=len(languages)).tolist()
    return Words(
        tokens,
        places,
        owners,
        fields,
        form_ids,
        key_ids,
        is_query_key[key_ids],
        forms,
        vocabularies,
        dict(zip(languages, sizes, strict=True)),
        len(results),
    )


def _languages(
    named: str, results: Sequence[Result], tokens: Tokens, forms: Spans, form_ids: Numbers
) -> tuple[list[str], Numbers]:
    if named != AUTO:
        return [named], np.zeros(len(results), np.int64)
    # Neither URLs nor the query, which is the last field.
    is_prose = np.ones(FIELDS * len(results) + 1, bool)
    is_prose[URL::FIELDS] = is_prose[-1] = False
    prose = np.flatnonzero(is_prose[tokens.fields] & tokens.is_word)
    return detect(results, forms, form_ids[prose], tokens.fields[prose] // FIELDS)


def _marked(key_table: Numbers, form_ids: Numbers) -> Marks:
    """For each key id, whether one of these forms has it. The two negative ids come last."""
    marks = np.zeros(key_table.size + 2, bool)
    marks[key_table[:, form_ids]] = True
    marks[ABSENT] = False
    return marks


@ShortKernel
def _keep(
    fields: Numbers,
    form_ids: Numbers,
    is_word: Marks,
    is_number: Marks,
    language_ids: Numbers,
    key_table: Numbers,
    is_query_key: Marks,
    whole: bool,
    rows: Numbers,
) -> int:
    """Fill a column of `rows` for each token that is kept."""
    count, last_key = 0, ABSENT
    for place in range(len(fields)):
        owner, field = divmod(fields[place], FIELDS)
        key = key_table[language_ids[owner], form_ids[place]] if is_word[place] else ABSENT
        is_dropped = key == _STOP_WORD or (not whole and (is_number[place] or is_query_key[key]))
        if not is_dropped and key != last_key:
            rows[0, count], rows[1, count], rows[2, count] = place, owner, field
            rows[3, count], rows[4, count] = form_ids[place], key
            count, last_key = count + 1, key
    return count


def _key_ids(forms: Spans, vocabularies: list[Vocabulary], is_used: Marks) -> Numbers:
    """A table with a row a language and a column a form. A key's id is its first cell's index."""
    hashes = np.full(is_used.size, hash(BREAK))
    hashes[is_used.ravel()] = np.concatenate(
        [
            known.hashes(forms if used.all() else forms[used.nonzero()[0]])
            for known, used in zip(vocabularies, is_used, strict=True)
        ]
    )
    numbers, firsts = numbered(hashes)
    ids = firsts[numbers]
    ids[hashes == hash(None)], ids[hashes == hash(BREAK)] = _STOP_WORD, ABSENT
    return ids.reshape(len(vocabularies), -1)


def _url_words(urls: list[str]) -> list[str]:
    read = joined([unquote(url[:CHARACTERS_READ]) if "%" in url else url for url in urls])
    # On bytes, one character outside ASCII does not slow the translation of all others.
    encoded = _SCHEME.sub("", read).encode("utf-8", "replace")
    return encoded.translate(_ONLY_LETTERS).decode().split("\0")
