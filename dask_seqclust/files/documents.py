"""The items of a JSON document, one by one, however large the file is."""

import codecs
import re
from collections.abc import Iterator
from typing import Any

from dask_seqclust.errors import InputError
from dask_seqclust.files import chunks, text
from dask_seqclust.files.nested import DECODER
from dask_seqclust.files.sources import Source

# An array of arrays or objects. An API may wrap it in an object, beside counts and links.
_START = re.compile(
    r"\ufeff?(?:(?:```|//).*\n)*\s*"
    r'(?:\{\s*(?:"(?:count|page\w*|total\w*|next|previous|ok|status)"\s*:[^,]*,\s*)*'
    r'"(?:data|results|events|batch|rows|records|items|visits)"\s*:\s*)?\[\s*(?=[\[{])'
)
_BETWEEN = re.compile(r"[\s,]*")
_LONGEST_ITEM = 64 * chunks.MAX_LINE_BYTES


def is_json_document(head: bytes) -> bool:
    start = head.decode(errors="replace")
    a_value_a_line = re.search(r"[\]}]\s*\n\s*[\[{]", start)
    return bool(_START.match(start)) and not a_value_a_line


def json_items(source: Source, encoding: str | None) -> Iterator[Any]:
    head = source.read(2**16).rstrip(bytes(range(128, 256)))  # without half a character
    encoding = text.encoding_of(head, source.name, encoding)
    rest, at = "", None
    for piece in codecs.iterdecode(chunks.pieces(source, encoding), encoding, "replace"):
        rest = rest[at:] + piece
        start = _START.match(rest) if at is None else None
        at = start.end() if start else 0
        while len(rest) - at < _LONGEST_ITEM and (between := _BETWEEN.match(rest, at)):
            if rest.startswith("]", at := between.end()):
                return
            try:
                item, at = DECODER.raw_decode(rest, at)
            except (ValueError, RecursionError):
                break
            yield item
        else:
            break
    raise InputError(f"{source.name}: the JSON is broken or cut short; export it again")
