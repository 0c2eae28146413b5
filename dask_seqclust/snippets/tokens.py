"""Splits text in any script into words and punctuation."""

import re
import unicodedata

# Of a title, and of a snippet. It bounds the work when whole pages are given.
CHARACTERS_READ = 2000

# `\w` lacks combining marks and joiners, without which Hindi or Persian words fall apart.
_MARKS = "\u200c\u200d" + "".join(
    mark for mark in map(chr, range(0x300, 0x3100)) if unicodedata.category(mark).startswith("M")
)
# Han, Thai, Lao, Myanmar and Khmer have no spaces to go by. Each character is a word there,
# and the net finds the longer units.
_UNSPACED = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_HIRAGANA, _KATAKANA = "\u3041-\u309f", "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_LETTERS = rf"(?:[^\W_{_UNSPACED}{_HIRAGANA}{_KATAKANA}]++[{_MARKS}]*+)++"
TOKEN = re.compile(
    rf"""(?![ ])(
        [a-zA-Z0-9]++(?=[ ]|,[ ])               # most words, quickly
      | (?:https?://|www\.)[!-~]++
      | (?:[A-Z]\.){{2,}}                       # U.S.
      | {_LETTERS}(?:(?:['’&]|(?<=\d)[.,/](?=\d)){_LETTERS})*+(?:(?:\+\+|\#)(?!\w))?
      | [{_UNSPACED}][{_MARKS}]*+ | [{_KATAKANA}]++ | [{_HIRAGANA}]++
      | [^\w\s&'’-]++ | (?<!\S)-++(?!\S)        # punctuation that ends a phrase
    )""",
    re.VERBOSE,
)
_WORD = re.compile(r"(?!https?://|www\.)[^\W_]")
_ELISION = re.compile(r"^(?:[cdjlmnst]|qu|[dn][ae]ll|all|un)'(?=[aeiouhéèêàâîô])|'s$")
_TOO_SHORT = re.compile(rf"[a-zß-ʯа-я]|[{_HIRAGANA}]{{1,2}}")


def readable(text: str) -> str:
    return unicodedata.normalize("NFC", text[:CHARACTERS_READ].replace("\0", " "))


def is_word(token: str) -> bool:
    return _WORD.match(token) is not None


def is_number(word: str) -> bool:
    return word[0].isdigit() and word[-1].isdigit()


def is_too_short(word: str) -> bool:
    """A single letter, or a Japanese particle."""
    return _TOO_SHORT.fullmatch(word) is not None


def normal_form(word: str) -> str:
    """Lower case, without a possessive, or an article such as "l'"."""
    lower = unicodedata.normalize("NFKC", word).replace("İ", "i").replace("’", "'").lower()
    return (_ELISION.sub("", lower) if "'" in lower else lower).strip(".")


def words_in(text: str) -> list[str]:
    """The words of a short text, in their normal form, stop words and numbers included."""
    return [normal_form(token) for token in TOKEN.findall(readable(text)) if is_word(token)]
