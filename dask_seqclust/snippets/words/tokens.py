"""Splits text in any script into words and punctuation."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from icu4py.breakers import WordBreaker
from numpy.typing import NDArray

from dask_seqclust.snippets.kernels import ShortKernel
from dask_seqclust.snippets.words.characters import (
    FIELD_END,
    LETTER,
    MARGIN,
    NINE,
    SPACE,
    UNSPACED,
    UNSPACED_SCRIPTS,
    ZERO,
    Kinds,
    classified,
)
from dask_seqclust.snippets.words.numbering import CodePoints, Numbers, Spans, code_points

Marks = NDArray[np.bool_]

# Of a title, and of a snippet. It bounds the work when whole pages are given.
CHARACTERS_READ = 2000
_KANA = list(map(chr, range(0x3041, 0x30A0)))
# Single letters, and Chinese and Japanese particles.
SHORT_WORDS = frozenset(
    [*map(chr, [*range(0x61, 0x7B), *range(0xDF, 0x2B0), *range(0x430, 0x450)]), *"的了是", *_KANA]
    + [first + second for first in _KANA for second in _KANA]
)

_ELISION = re.compile(r"^(?:[cdjlmnst]|qu|[dn][ae]ll|all|un)'(?=[aeiouhéèêàâîô])|'s$")


@dataclass(frozen=True)
class Tokens:
    """The runs of characters of one kind in `text`. `spans` has them in lower case.

    `fields` has the number of each token's field.
    """

    text: str
    spans: Spans
    fields: Numbers
    is_word: Marks
    is_number: Marks
    has_capital: Marks


def joined(fields: Sequence[str]) -> str:
    """What is read of the fields, with a null character after all but the last."""
    if max(map(len, fields)) <= CHARACTERS_READ:
        text = " \0 ".join(fields)
        if text.count("\0") < len(fields):
            return text
    return " \0 ".join([field[:CHARACTERS_READ].replace("\0", " ") for field in fields])


def split(fields: Iterable[str], terms: re.Pattern[str] | None = None) -> Tokens:
    """The tokens of all fields. A match of `terms` is one word."""
    text = unicodedata.normalize("NFC", MARGIN + joined([*fields, MARGIN]))
    codes = code_points(text)
    kinds, lower = classified(text, codes)
    cuts = _dictionary_cuts(codes, kinds)
    for found in terms.finditer(_lower(text)) if terms else ():
        start, end = found.span()
        kinds[start:end], cuts[start:end] = LETTER, False
        cuts[[start, end]] = True
    cuts[1:] |= kinds[1:] != kinds[:-1]
    edges = np.flatnonzero(cuts)
    room = np.count_nonzero(kinds.take(edges) != SPACE) + 1
    spans, flags = np.empty((3, room), np.int64), np.empty((3, room), bool)
    count = _list_tokens(codes, lower, kinds, edges, *spans, *flags)
    starts, ends, field_ids = spans[:, :count]
    is_word, is_number, has_capital = flags[:, :count]
    return Tokens(text, Spans.of(lower, starts, ends), field_ids, is_word, is_number, has_capital)


@lru_cache(8)
def term_pattern(terms: frozenset[str]) -> re.Pattern[str] | None:
    """Matches those of a user's terms that would not be one word by themselves."""
    whole = [term for term in terms if len(words_in(term)) > 1 or UNSPACED_SCRIPTS.match(term)]
    lowered = (_lower(unicodedata.normalize("NFC", " ".join(term.split()))) for term in whole)
    either = "|".join(map(re.escape, sorted(lowered, key=len, reverse=True)))
    return re.compile(f"(?<![a-z0-9])(?:{either})(?![a-z0-9])") if whole else None


def words_in(text: str) -> list[str]:
    """The words of a short text, in their normal form, stop words and numbers included."""
    tokens = split([text])
    return list(map(normal_form, tokens.spans[np.flatnonzero(tokens.is_word)].strings()))


def normal_form(word: str) -> str:
    """Lower case, without a possessive, or an article such as "l'"."""
    if word.isascii() and word.isalnum():
        return word.lower()
    lower = _lower(unicodedata.normalize("NFKC", word)).replace("’", "'")
    return (_ELISION.sub("", lower) if "'" in lower else lower).strip(".")


def _lower(text: str) -> str:
    # Only this letter would become two, and shift all spans after it.
    return text.replace("İ", "i").lower()


def _dictionary_cuts(codes: CodePoints, kinds: Kinds) -> Marks:
    """Where ICU begins a word, within text that has no spaces."""
    cuts = np.zeros(len(codes), bool)
    if kinds.max() == UNSPACED:
        is_unspaced = kinds == UNSPACED
        # One character after each run keeps it from the next.
        read = np.flatnonzero(is_unspaced[1:] | is_unspaced[:-1]) + 1
        text = np.where(is_unspaced[read], codes[read], np.uint32(ord(" "))).tobytes()
        # ICU's own offsets count a rare character as two.
        lengths = np.fromiter(map(len, WordBreaker(text.decode("utf-32-le"), "")), np.int64)
        starts = read[lengths.cumsum() - lengths]
        cuts[starts] = is_unspaced[starts]
    return cuts


@ShortKernel
def _list_tokens(
    codes: CodePoints,
    lower: CodePoints,
    kinds: Kinds,
    edges: Numbers,
    starts: Numbers,
    ends: Numbers,
    fields: Numbers,
    is_word: Marks,
    is_number: Marks,
    has_capital: Marks,
) -> int:
    count = field = 0
    for run in range(len(edges) - 1):
        start, end = edges[run], edges[run + 1]
        starts[count], ends[count], fields[count] = start, end, field
        is_word[count] = kinds[start] >= LETTER
        is_number[count] = ZERO <= codes[start] <= NINE and ZERO <= codes[end - 1] <= NINE
        has_capital[count] = codes[start] != lower[start]
        count += kinds[start] != SPACE
        field += kinds[start] == FIELD_END
    return count
