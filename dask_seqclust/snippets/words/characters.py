"""The kind of each character in a text: whether it is part of a word, ends a phrase, or neither."""

import re
import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import inner, kernel
from dask_seqclust.snippets.words.numbering import CodePoints, code_points

Kinds = NDArray[np.uint8]
SPACE, FIELD_END, PUNCTUATION, LETTER, UNSPACED = range(5)

# Thai, Lao, Burmese, Khmer, Japanese and Chinese, in which a dictionary must find the words.
UNSPACED_SCRIPTS = re.compile(
    "[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U000323af]+"
)
# Room for a rule to look around any character of a text.
MARGIN = "   "

_LAST_LETTER = 0x323AF
# Apart, since `re` is quick to find a pattern that begins with fixed characters.
_ADDRESSES = r"https?://[!-~]++", r"www\.[!-~]++", r"\.(?:com|org|net|edu|gov|co\.uk)\b"
_BLANK, _DOT, _COMMA, _SLASH, _PLUS, _SHARP, _HYPHEN = map(ord, " .,/+#-")
_JOINERS = tuple(map(ord, "'’&"))
_ZERO, _NINE, _A, _Z = map(ord, "09AZ")


def kinds_in(text: str, codes: CodePoints) -> Kinds:
    """`text` has a `MARGIN` at both ends, and `codes` are its code points."""
    kinds = np.empty(len(codes), np.uint8)
    _classify(codes, _kinds_alone(), kinds)
    for pattern in _ADDRESSES:
        for found in re.finditer(pattern, text):
            kinds[found.start() : found.end()] = PUNCTUATION
    return kinds


@cache
def _kinds_alone() -> Kinds:
    """By code point. The last entry stands for all that lie beyond."""
    codes = np.arange(_LAST_LETTER + 2, dtype=np.uint32)
    every = codes.view("U1")
    kinds = np.where(np.strings.isalnum(every), LETTER, PUNCTUATION).astype(np.uint8)
    # Without combining marks and joiners, Hindi or Persian words fall apart.
    marks = [code for code in range(0x300, 0x3100) if unicodedata.category(chr(code))[0] == "M"]
    kinds[[*marks, 0x200C, 0x200D]] = LETTER
    for run in UNSPACED_SCRIPTS.finditer(codes.tobytes().decode("utf-32-le", "surrogatepass")):
        script = kinds[run.start() : run.end()]
        script[script == LETTER] = UNSPACED
    kinds[np.strings.isspace(every)] = kinds[code_points("-_&'’\u200b")] = SPACE
    kinds[0] = FIELD_END
    return kinds


@kernel("kinds")
def _classify(codes: CodePoints, alone: Kinds, kinds: Kinds) -> None:
    for at in range(len(codes)):
        kinds[at] = alone[min(codes[at], _LAST_LETTER + 1)]
    for at in range(len(MARGIN), len(codes) - len(MARGIN)):
        if kinds[at] >= LETTER:
            continue
        if codes[at] == _BLANK:
            if kinds[at - 1] == kinds[at + 1] == UNSPACED:
                kinds[at] = PUNCTUATION
        elif kinds[at - 1] == LETTER and _continues_word(codes, kinds, at):
            kinds[at] = LETTER
        elif codes[at] == _HYPHEN and kinds[at - 1] < LETTER and codes[at + 1] == _BLANK:
            kinds[at] = PUNCTUATION


@inner
def _continues_word(codes: CodePoints, kinds: Kinds, at: int) -> bool:
    """As in don't, 1,500, U.S., C# and C++."""
    before, code, after = codes[at - 1], codes[at], codes[at + 1]
    if code in _JOINERS:
        return bool(kinds[at + 1] == LETTER)
    if _ZERO <= before <= _NINE and _ZERO <= after <= _NINE:
        return code in (_DOT, _COMMA, _SLASH)
    if code == _DOT and _A <= before <= _Z:
        begins = kinds[at - 2] < LETTER and _A <= after <= _Z and codes[at + 2] == _DOT
        return bool(begins or (codes[at - 2] == _DOT and kinds[at - 2] == LETTER))
    if code == _PLUS and after == _PLUS:
        return bool(kinds[at + 2] < LETTER)
    return bool((code == _SHARP or code == before == _PLUS) and kinds[at + 1] < LETTER)
