"""Parses a text of JSON values, and cuts a long one between them."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import Any

import numpy as np

from dask_seqclust.errors import InputError
from dask_seqclust.files.sources import Source
from dask_seqclust.snippets.read.formats.cutting import MAX_RECORD_BYTES
from dask_seqclust.snippets.read.formats.responses import Broken

MOST_BROKEN = 100  # values in one text

# Numbers stay as they were written: the id 1.10 is not 1.1.
_DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False
)
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff\0]|(?:#|//|```).*)*+")
# Engines cut snippets in the middle of an emoji, which leaves half a surrogate pair.
_ESCAPE = re.compile(r"\\(?i:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))")
_NEXT_VALUE = re.compile(r"\n\{|\Z")
_QUERY = re.compile(r'"(?:query|q)"\s*:\s*"([^"\\]+)"')
_NESTING = np.zeros(256, np.int8)
_NESTING[list(b"{[")], _NESTING[list(b"}]")] = 1, -1


def json_values(text: str, name: str) -> Iterator[Any]:
    """The values of a text that holds one or many. An array stands for its items."""
    text = _ESCAPE.sub(lambda escape: "" if escape[1] else escape[0], text)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    end = broken = 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and (start := gap.end()) < len(text):
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            following = _NEXT_VALUE.search(text, start)
            end = len(text) if text[start] == "[" or not following else following.start()
            line = text.count("\n", 0, min(error.pos, start + len(text[start:end].rstrip())))
            query = _QUERY.search(text, start, end) if text[start] == "{" else None
            problem = f"broken JSON ({error.msg.removesuffix(' at')}); mend or remove it"
            value, broken = Broken(problem, line, query[1] if query else None), broken + 1
            if text[start] == "[" or broken > MOST_BROKEN:  # it may hold results of any query
                raise InputError(f"{name}, line {line + 1}: {problem}") from None
        except RecursionError:
            raise InputError(f"{name}: the JSON is nested too deeply") from None
        yield from value if isinstance(value, list) else [value]


def has_a_value_a_line(file: Source) -> bool:
    with file.open() as stream:
        line = stream.readline(MAX_RECORD_BYTES).removeprefix(BOM_UTF8).strip()
    return line.startswith(b"{") and line.endswith(b"}")


def split_json(data: bytes) -> tuple[bytes, bytes]:
    """The whole objects that `data` starts with, and the rest. An array is made two."""
    unescaped = data.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    codes = np.frombuffer(unescaped, np.uint8)
    outside = ~np.logical_xor.accumulate(codes == ord('"'))
    brackets = np.flatnonzero(_NESTING[codes] * outside)
    in_array = bool(len(brackets)) and data[brackets[0]] == ord("[")
    depths = _NESTING[codes[brackets]].cumsum()
    ends = brackets[(depths == in_array) & (codes[brackets] == ord("}"))]
    ends = ends[ends < len(data.rstrip()) - 1]  # after the last, a comma may be still to come
    if not len(ends):
        return b"", data
    whole, rest = data[: ends[-1] + 1], data[ends[-1] + 1 :]
    if not in_array:
        return whole, rest
    return whole + b"]", b"[" + rest.replace(b",", b"", rest.lstrip().startswith(b","))
