"""Cuts a text source into chunks of whole lines."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.sources import Source
from dask_seqclust.files.text import is_wide, split_lines

CHUNK_BYTES = 8 * 2**20
BATCH_ROWS = 200_000  # a chunk of a frame
ROW_BYTES = 100
MAX_LINE_BYTES = 2**20


@dataclass(frozen=True)
class Chunk:
    """Some of a source: bytes, or rows of a frame. `offset` counts the bytes or rows before it."""

    data: Any = field(repr=False)
    offset: int
    size: int  # in bytes
    heading: bytes = b""  # the last line of each kind of heading before this chunk


@dataclass(frozen=True)
class Cutting:
    """Where a source may be cut."""

    encoding: str | None = None
    quoted: bool = False  # a cell in quotes may hold line breaks
    headings: tuple[bytes, ...] = ()  # how the lines start that govern those after them
    max_line: int = MAX_LINE_BYTES

    @property
    def anywhere(self) -> bool:
        """Whether any line can be understood without those before it."""
        return not (self.quoted or self.headings or is_wide(self.encoding))

    def lines(self, data: bytes, name: str) -> pl.Series:
        return split_lines(data, name, "utf-8" if is_wide(self.encoding) else self.encoding)


def stream_chunks(source: Source, cutting: Cutting) -> Iterator[Chunk]:
    """All of a source, in turn. UTF-16 and UTF-32 come as UTF-8."""
    offset, rest, heading, last = 0, b"", b"", {}
    for fresh in pieces(source, cutting.encoding):
        data = rest + fresh
        cut = _last_break(data, cutting.quoted) if len(data) >= CHUNK_BYTES else 0
        data, rest = data[:cut], data[cut:]
        if not cut and len(rest) >= CHUNK_BYTES:
            _check_lines(rest, source, cutting)
        if data:
            yield Chunk(_check_lines(data, source, cutting), offset, len(data), heading)
            offset += len(data)
        for kind in cutting.headings:
            if (start := data.rfind(kind)) >= 0:
                last[kind] = data[start : data.find(b"\n", start) + 1]
        heading = b"".join(last.values())
    if rest:
        yield Chunk(_check_lines(rest, source, cutting), offset, len(rest), heading)


def range_chunks(source: Source, cutting: Cutting, start: int, stop: int) -> Iterator[Chunk]:
    """The lines of an uncompressed source that begin in a range of bytes."""
    with source.open() as stream:
        before = min(start, 1)
        stream.seek(start - before)
        data = stream.read(stop - start + before)
        skipped = (data.find(b"\n") + 1 or len(data)) if start else 0
        data = data[skipped:]
        if data and not data.endswith(b"\n"):
            data += stream.readline(cutting.max_line + 1)
    if data:
        data = _check_lines(data, source, cutting)
        yield Chunk(data, start - before + skipped, len(data))


def pieces(source: Source, encoding: str | None) -> Iterator[bytes]:
    """All of a source, cut anywhere. UTF-16 and UTF-32 come as UTF-8."""
    with source.open() as stream:
        if is_wide(encoding):
            text = io.TextIOWrapper(stream, encoding, "replace")
            yield from iter(lambda: text.read(CHUNK_BYTES).encode(), b"")
        else:
            yield from iter(lambda: stream.read(CHUNK_BYTES), b"")


def _last_break(data: bytes, quoted: bool) -> int:
    """The end of the last whole record."""
    cut = last = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
    quotes = data.count(b'"', 0, cut) if quoted else 0
    while quotes % 2:
        earlier = data.rfind(b"\n", 0, cut - 1) + 1
        if not earlier or last - earlier > MAX_LINE_BYTES:
            return last  # no cell is that long, so the odd quote is a stray one
        quotes -= data.count(b'"', earlier, cut)
        cut = earlier
    return cut


def _check_lines(data: bytes, source: Source, cutting: Cutting) -> bytes:
    data = data.lstrip(b"\0")  # a log that was truncated while open starts with a run of these
    at, limit = 0, cutting.max_line
    while len(data) - at > limit:
        end = at + limit + 1
        at = data.rfind(b"\n", at, end) + 1 or data.rfind(b"\r", at, end) + 1
        if not at:
            raise InputError(
                f"{source.name}: a line is longer than the limit of {limit // 2**20} MB; "
                "remove it, or save one record a line"
            )
    return data
