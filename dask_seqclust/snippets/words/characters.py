"""The kind of each character in a text: whether it is part of a word, ends a phrase, or neither."""

import re
import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import inner
from dask_seqclust.snippets.kernels import ShortKernel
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

_CASED, _LAST_LETTER = 0x2200, 0x323AF
# Apart, since `re` is quick to find a pattern that begins with fixed characters.
_ADDRESSES = r"https?://[!-~]++", r"www\.[!-~]++", r"\.(?:com|org|net|edu|gov|co\.uk)\b"
_BLANK, _DOT, _COMMA, _SLASH, _PLUS, _SHARP, _HYPHEN, _LOW_LINE = map(ord, " .,/+#-_")
_JOINERS = tuple(map(ord, "'’&"))
ZERO, NINE, _A, _Z = map(ord, "09AZ")


def classified(text: str, codes: CodePoints) -> tuple[Kinds, CodePoints]:
    """The kinds of the characters, and their lower case. `text` has a `MARGIN` at both ends."""
    kinds, lower = np.empty(len(codes), np.uint8), np.empty_like(codes)
    _classify(codes, _kinds_alone(), _lower_case(), kinds, lower)
    for pattern in _ADDRESSES:
        for found in re.finditer(pattern, text):
            kinds[found.start() : found.end()] = PUNCTUATION
    return kinds, lower


@cache
def _lower_case() -> CodePoints:
    """By code point. A line end becomes a blank."""
    lower = [chr(code).lower()[0] for code in range(_CASED)]
    return code_points("".join(lower).replace("\n", " "))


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


@ShortKernel
def _classify(
    codes: CodePoints, alone: Kinds, lower_case: CodePoints, kinds: Kinds, lower: CodePoints
) -> None:
    for at in range(len(codes)):
        kinds[at] = alone[min(codes[at], np.uint32(_LAST_LETTER + 1))]
        lower[at] = lower_case[codes[at]] if codes[at] < _CASED else codes[at]
    for at in range(len(MARGIN), len(codes) - len(MARGIN)):
        code, before = codes[at], kinds[at - 1]
        # One test for letters and plain spaces, as the processor cannot foresee which comes.
        if (kinds[at] >= LETTER) | ((code == _BLANK) & (before != UNSPACED)):
            continue
        if before == LETTER and _continues_word(codes, kinds, at):
            kinds[at] = LETTER
        elif _separates(code, before, codes[at + 1], kinds[at + 1]):
            kinds[at] = PUNCTUATION


@inner
def _separates(code: int, kind_before: int, after: int, kind_after: int) -> bool:
    """A dash does, and so does any gap in a script that needs none."""
    if kind_before == UNSPACED:
        return code in (_HYPHEN, _LOW_LINE) or kind_after == UNSPACED
    return code == _HYPHEN and kind_before < LETTER and after == _BLANK


@inner
def _continues_word(codes: CodePoints, kinds: Kinds, at: int) -> bool:
    """As in don't, 1,500, U.S., C# and C++."""
    before, code, after = codes[at - 1], codes[at], codes[at + 1]
    if code in _JOINERS:
        return bool(kinds[at + 1] == LETTER)
    if ZERO <= before <= NINE and ZERO <= after <= NINE:
        return code in (_DOT, _COMMA, _SLASH)
    if code == _DOT and _A <= before <= _Z:
        begins = kinds[at - 2] < LETTER and _A <= after <= _Z and codes[at + 2] == _DOT
        return bool(begins or (codes[at - 2] == _DOT and kinds[at - 2] == LETTER))
    if code == _PLUS and after == _PLUS:
        return bool(kinds[at + 2] < LETTER)
    return bool((code == _SHARP or code == before == _PLUS) and kinds[at + 1] < LETTER)
