"""Splits text in any script into words and punctuation."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from icu4py.breakers import WordBreaker
from numpy.typing import NDArray

from dask_seqclust.snippets.words.characters import (
    FIELD_END,
    LETTER,
    MARGIN,
    SPACE,
    UNSPACED,
    UNSPACED_SCRIPTS,
    Kinds,
    kinds_in,
)
from dask_seqclust.snippets.words.numbering import CodePoints, Numbers, Spans, code_points

# Of a title, and of a snippet. It bounds the work when whole pages are given.
CHARACTERS_READ = 2000

_PLAIN_WORDS = re.compile(r"[- 0-9A-Za-zÀ-ÖØ-öø-ɏЀ-ѿ]*")
_ELISION = re.compile(r"^(?:[cdjlmnst]|qu|[dn][ae]ll|all|un)'(?=[aeiouhéèêàâîô])|'s$")
_TOO_SHORT = re.compile(r"[a-zß-ʯа-я的了是]|[\u3041-\u309f]{1,2}")


@dataclass(frozen=True)
class Tokens:
    """The runs of characters of one kind in `text`. `spans` has them in lower case.

    `fields` has the number of each token's field, and `field_ends` the token that ends each field.
    """

    text: str
    spans: Spans
    is_word: NDArray[np.bool_]
    is_number: NDArray[np.bool_]
    has_capital: NDArray[np.bool_]
    fields: Numbers
    field_ends: Numbers


def split(fields: Iterable[str], terms: re.Pattern[str] | None = None) -> Tokens:
    """The tokens of all fields. A match of `terms` is one word."""
    read = [field[:CHARACTERS_READ].replace("\0", " ") for field in fields]
    text = unicodedata.normalize("NFC", MARGIN + " \0 ".join([*read, MARGIN]))
    lower = _lower(text)
    codes, lower_codes = code_points(text), code_points(lower)
    kinds = kinds_in(text, codes)
    cuts = _dictionary_cuts(codes, kinds)
    for found in terms.finditer(lower) if terms else ():
        start, end = found.span()
        kinds[start:end], cuts[start:end] = LETTER, False
        cuts[[start, end]] = True
    cuts[1:] |= kinds[1:] != kinds[:-1]
    edges = np.flatnonzero(cuts)
    runs = np.flatnonzero(kinds[edges] != SPACE)
    starts, ends = edges[runs], edges[runs + 1]
    kinds, first, last = kinds[starts], codes[starts], codes[ends - 1]
    field_ends = np.flatnonzero(kinds == FIELD_END)
    return Tokens(
        text,
        Spans.of(lower_codes, starts, ends),
        is_word=kinds >= LETTER,
        is_number=(first - ord("0") < 10) & (last - ord("0") < 10),
        has_capital=first != lower_codes[starts],
        fields=np.repeat(np.arange(len(read)), np.diff(field_ends, prepend=-1)),
        field_ends=field_ends,
    )


@lru_cache(8)
def term_pattern(terms: frozenset[str]) -> re.Pattern[str] | None:
    """Matches those of a user's terms that would not be one word by themselves."""
    whole = [term for term in terms if len(words_in(term)) > 1 or UNSPACED_SCRIPTS.match(term)]
    lowered = (_lower(unicodedata.normalize("NFC", " ".join(term.split()))) for term in whole)
    either = "|".join(map(re.escape, sorted(lowered, key=len, reverse=True)))
    return re.compile(f"(?<![a-z0-9])(?:{either})(?![a-z0-9])") if whole else None


def words_in(text: str) -> list[str]:
    """The words of a short text, in their normal form, stop words and numbers included."""
    if _PLAIN_WORDS.fullmatch(text):
        return list(map(normal_form, text.replace("-", " ").split()))
    tokens = split([text])
    return list(map(normal_form, tokens.spans[np.flatnonzero(tokens.is_word)].strings()))


def normal_form(word: str) -> str:
    """Lower case, without a possessive, or an article such as "l'"."""
    if word.isascii() and word.isalnum():
        return word.lower()
    lower = _lower(unicodedata.normalize("NFKC", word)).replace("’", "'")
    return (_ELISION.sub("", lower) if "'" in lower else lower).strip(".")


def is_too_short(word: str) -> bool:
    """A single letter, or a Chinese or Japanese particle."""
    return len(word) < 3 and _TOO_SHORT.fullmatch(word) is not None


def _lower(text: str) -> str:
    # Only this letter would become two, and shift all spans after it.
    return text.replace("İ", "i").lower()


def _dictionary_cuts(codes: CodePoints, kinds: Kinds) -> NDArray[np.bool_]:
    """Where ICU begins a word, within text that has no spaces."""
    unspaced: NDArray[np.bool_] = kinds == UNSPACED
    if not unspaced.any():
        return unspaced
    text = np.where(unspaced, codes, np.uint32(ord(" "))).tobytes().decode("utf-32-le")
    cuts = np.zeros(len(codes), bool)
    cuts[[start for start, _ in WordBreaker(text, "").segments()]] = True
    return cuts
