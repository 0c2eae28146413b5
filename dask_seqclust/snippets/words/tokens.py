"""Splits text in any script into words and punctuation."""

import re
import unicodedata
from collections.abc import Iterable

# Of a title, and of a snippet. It bounds the work when whole pages are given.
CHARACTERS_READ = 2000

# `\w` lacks combining marks and joiners, without which Hindi or Persian words fall apart.
_MARKS = "\u200c\u200d" + "".join(
    mark for mark in map(chr, range(0x300, 0x3100)) if unicodedata.category(mark).startswith("M")
)
# Chinese and Japanese have no spaces to go by. Each Han character is a word there, and the net
# finds the longer units.
_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HIRAGANA, _KATAKANA = "\u3041-\u309f", "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_LETTERS = rf"(?:[^\W_{_HAN}{_HIRAGANA}{_KATAKANA}]++[{_MARKS}]*+)++"
_TOKENS = rf"""
    [a-zA-Z0-9]++(?=[ ]|,[ ])                   # most words, quickly
  | (?:https?://|www\.)[!-~]++
  | (?:[A-Z]\.){{2,}}                           # U.S.
  | {_LETTERS}(?:(?:['’&]|(?<=\d)[.,/](?=\d)){_LETTERS})*+(?:(?:\+\+|\#)(?!\w))?
  | [{_HAN}] | [{_KATAKANA}]++ | [{_HIRAGANA}]++
  | \.(?:com|org|net|edu|gov|co\.uk)\b          # the rest ends a phrase
  | [^\w\s&'’-]++ | (?<!\S)-++(?!\S)
"""
_WORD = re.compile(r"(?!https?://|www\.)[^\W_]")
_ELISION = re.compile(r"^(?:[cdjlmnst]|qu|[dn][ae]ll|all|un)'(?=[aeiouhéèêàâîô])|'s$")
_HAS_HAN = re.compile(f"[{_HAN}]")
_TOO_SHORT = re.compile(rf"[a-zß-ʯа-я的了是]|[{_HIRAGANA}]{{1,2}}")


def token_pattern(terms: Iterable[str] = ()) -> re.Pattern[str]:
    """Matches one token. Each of the `terms` is one, even if it has several words."""
    phrases = sorted((term for term in terms if len(words_in(term)) > 1), key=len, reverse=True)
    whole = "".join(rf"(?i:{re.escape(readable(phrase))})(?![a-zA-Z0-9])|" for phrase in phrases)
    return re.compile(f"(?![ ])({whole}{_TOKENS})", re.VERBOSE)


def readable(text: str) -> str:
    return unicodedata.normalize("NFC", text[:CHARACTERS_READ].replace("\0", " "))


def is_word(token: str) -> bool:
    return token.isalnum() or _WORD.match(token) is not None


def is_number(word: str) -> bool:
    return word[0].isdigit() and word[-1].isdigit()


def has_han(text: str) -> bool:
    return not text.isascii() and _HAS_HAN.search(text) is not None


def is_too_short(word: str) -> bool:
    """A single letter, or a Chinese or Japanese particle."""
    return len(word) < 3 and _TOO_SHORT.fullmatch(word) is not None


def normal_form(word: str) -> str:
    """Lower case, without a possessive, or an article such as "l'"."""
    if word.isascii() and word.isalnum():
        return word.lower()
    lower = unicodedata.normalize("NFKC", word).replace("İ", "i").replace("’", "'").lower()
    return (_ELISION.sub("", lower) if "'" in lower else lower).strip(".")


def words_in(text: str) -> list[str]:
    """The words of a short text, in their normal form, stop words and numbers included."""
    return [normal_form(token) for token in _TOKEN.findall(readable(text)) if is_word(token)]


_TOKEN = token_pattern()
