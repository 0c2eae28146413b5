"""Looks at the start of an input to find its layout."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files import parquet, tables, text
from dask_seqclust.files.chunks import Cutting
from dask_seqclust.files.sources import Source
from dask_seqclust.files.tables import DAMAGED, FILLER, JsonLines
from dask_seqclust.sessions.read.fields import columns
from dask_seqclust.sessions.read.formats import w3c
from dask_seqclust.sessions.read.formats.logs import FORMATS, custom_format
from dask_seqclust.sessions.read.formats.sequences import NO_SESSION, Sequences
from dask_seqclust.sessions.read.formats.tables import (
    TIMED,
    as_records,
    delimited_layout,
    frame_layout,
    table_layout,
)
from dask_seqclust.sessions.read.formats.wide import wide_layout
from dask_seqclust.sessions.read.layout import Layout
from dask_seqclust.sessions.read.options import Options

_HEAD_BYTES = 2**18
_LONG_HEAD_BYTES = 2**23  # for a log that opens with a flood of messages
_JSON_SAMPLE_LINES = 20_000


class UnknownFormatError(InputError):
    """Text that is nothing we know, such as an error log in a folder of access logs."""


@dataclass(frozen=True)
class Input:
    """A layout, with a source to be read or else a frame at hand."""

    layout: Layout
    source: Source | None = None
    frame: Any = None


def sniff(source: Source, options: Options) -> Input:
    name, kind = source.name, tables.binary_kind(source)
    if kind == "Parquet":
        return Input(frame_layout(next(parquet.batches(source)), name, kind, options), source)
    if kind == "Excel":
        frame = tables.excel_rows(source, partial(columns.is_known, options=options))
        return Input(frame_layout(frame, name, "Excel workbook", options), frame=frame)
    head = source.read(_HEAD_BYTES)
    if re.match(rb"(\xef\xbb\xbf)?\s*\[\s*[\[{]", head):
        items = tables.json_document(text.decode(source.read(), name, options.encoding))
        if items:
            records = as_records(items)
            return Input(frame_layout(records, name, "JSON", options), frame=records)
    try:
        return Input(_text_layout(source, head, len(head) < _HEAD_BYTES, options), source)
    except (UnknownFormatError, columns.MissingColumnError):
        if len(head) < _HEAD_BYTES:
            raise
    head = source.read(_LONG_HEAD_BYTES)
    return Input(_text_layout(source, head, len(head) < _LONG_HEAD_BYTES, options), source)


def _text_layout(source: Source, head: bytes, whole: bool, options: Options) -> Layout:
    name = source.name
    # Only a byte-order mark counts here: servers write UTF-8, whatever stray bytes they log.
    mark = head[:4] if head.startswith((b"\xff\xfe", b"\xfe\xff")) else b""
    encoding = text.encoding_of(mark, name, options.encoding)
    wide = text.is_wide(encoding)
    if wide:
        head = head.decode(encoding, "replace").encode()
    elif re.search(rb"[\x01-\x08]", head[:512]) and b"HTTP/" not in head:
        raise InputError(f"{name}: is not text, Parquet, xlsx, gzip, bz2, xz or zip")
    head = head if whole else head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1]
    if not head:
        raise UnknownFormatError(f"{name}: a line is longer than the limit of 1 MB")
    lines = text.split_lines(head, name, "utf-8" if wide else encoding)
    log = _log_layout(lines, name, Cutting(encoding), options)
    if options.format in ("auto", "log", "table") and tables.is_json_lines(lines):
        return log or _json_layout(lines, name, Cutting(encoding), options)
    if log and (log.cutting.heading or options.log_format):
        return log
    # A spreadsheet may be ASCII for a while, so each chunk's encoding is found by itself.
    cutting = Cutting(encoding if wide or options.encoding else None)
    try:
        if cutting.encoding is None:
            lines = text.split_lines(head, name)
        steps = None if log else wide_layout(lines, name, cutting, options)
        table = steps or delimited_layout(lines, source, cutting, options)
    except InputError:
        if log is None:
            raise
        table = None
    return table or log or _sequences_layout(lines, name, cutting, options)


def _log_layout(lines: pl.Series, name: str, cutting: Cutting, options: Options) -> Layout | None:
    if options.format not in ("auto", "log"):
        return None
    headings = lines.filter(lines.str.starts_with(w3c.HEADING))
    if not headings.is_empty() and not options.log_format:
        return _w3c_layout(w3c.fields_of(headings[0]), name, cutting, options)
    for log_format in [custom_format(options.log_format)] if options.log_format else FORMATS:
        rows = log_format.rows(lines, None, first=True)
        if options.log_format or not (rows[FILLER] | rows[DAMAGED]).all():
            roles: columns.Roles = {role: (role,) for role in log_format.columns}
            kept = columns.kept_columns(log_format.columns, roles, name, options)
            return Layout(name, log_format.name, "log", log_format, roles, cutting, kept)
    return None


def _w3c_layout(fields: list[str], name: str, cutting: Cutting, options: Options) -> Layout:
    found: columns.Roles = {role: (field,) for role, field in columns.named_roles(fields).items()}
    for needed in ("time", "client", "page"):
        if needed not in found:
            raise InputError(f"{name}: its #Fields line has none for the {needed}; log that field")
    kept = columns.kept_columns(fields, found, name, options)
    cutting = replace(cutting, heading=w3c.HEADING.encode())
    roles = {role: (role,) for role in w3c.ROLES}
    return Layout(name, "W3C extended log", "log", w3c.W3C(), roles, cutting, kept)


def _json_layout(lines: pl.Series, name: str, cutting: Cutting, options: Options) -> Layout:
    sample = JsonLines().rows(lines.tail(_JSON_SAMPLE_LINES), None, first=True)
    return table_layout(sample, name, "JSON lines", JsonLines(), cutting, options)


def _sequences_layout(lines: pl.Series, name: str, cutting: Cutting, options: Options) -> Layout:
    """Any text splits into words, so what is plainly something else is refused."""
    filled = lines.filter(lines.str.contains(r"\S"))
    timed = 2 * int(filled.str.contains(TIMED).sum()) > len(filled)
    markup = filled.head(1).str.contains(r"(?i)^\s*(<\?xml|<!doctype|<html|\{\s*$|\[\s*[\[{]?\s*$)")
    if options.format != "sequences" and (timed or markup.any() or options.format == "log"):
        raise UnknownFormatError(
            f"{name}: is no log or table that is known; describe a log with --log-format, "
            "give a table a header row, or pass --format=sequences"
        )
    if options.keep_columns:
        raise InputError(f'{name}: has only pages, and no column "{options.keep_columns[0]}"')
    if lines.str.contains(NO_SESSION).all():
        raise columns.NoRowsError(f"{name}: has only blank lines and comments")
    shape = Sequences.sniff(lines)
    format = "SPMF sequences" if shape.separator == "spmf" else "a session a line"
    return Layout(name, format, "sequences", shape, cutting=cutting)
