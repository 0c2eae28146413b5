"""Looks at the start of an input to find its layout."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.runtime import tables, text
from dask_seqclust.runtime.chunks import MAX_LINE_BYTES, Cutting
from dask_seqclust.runtime.sources import Source
from dask_seqclust.runtime.tables import DAMAGED, FILLER, LINE, Delimited, JsonLines
from dask_seqclust.sessions.read import columns, w3c
from dask_seqclust.sessions.read.column_names import SNOWPLOW_COLUMNS
from dask_seqclust.sessions.read.columns import MissingColumnError
from dask_seqclust.sessions.read.events import PAGE_VIEW
from dask_seqclust.sessions.read.layout import Layout, Shape
from dask_seqclust.sessions.read.log_formats import FORMATS, LogFormat, custom_format
from dask_seqclust.sessions.read.options import COLUMN_OPTIONS, Options
from dask_seqclust.sessions.read.sequences import Sequences
from dask_seqclust.sessions.read.times import are_serial_days

SAMPLE_ROWS = 2000
_HEAD_BYTES = (2**18, 2**23)  # the second is for a log that opens with a flood of messages
_CLOCK = r"[0-9]{1,2}:[0-9]{2}:[0-9]{2}|[0-9] [0-9]{1,2}:[0-9]{2}| HTTP/[0-9]|\b1[0-9]{9}\b.* /"
_SEPARATOR_NAMES = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars"}
_SAVED_ROLES = {
    "session": ("session", "session_id", "id"),
    "visitor": ("visitor", "visitor_id", "user_id", "user"),
    "start": ("start",),
    "duration": ("duration",),
}


class UnknownFormatError(InputError):
    """Text that is nothing we know, such as an error log in a folder of access logs."""


@dataclass(frozen=True)
class Input:
    """A layout, with a source to be read or else a frame at hand."""

    layout: Layout
    source: Source | None = None
    frame: Any = None


def sniff_frame(frame: Any, name: str, format: str, options: Options) -> Layout:
    top = frame[:SAMPLE_ROWS] if isinstance(frame, list) else frame.head(SAMPLE_ROWS)
    return _table(tables.frame_rows(top, None), name, format, None, Cutting(), options)


def sniff_source(source: Source, options: Options) -> Input:
    kind = tables.binary_kind(source)
    if kind == "Parquet":
        top = next(tables.parquet_batches(source))
        return Input(sniff_frame(top, source.name, kind, options), source)
    if kind == "Excel":
        frame = tables.excel_rows(source, partial(columns.is_known, options=options))
        return Input(sniff_frame(frame, source.name, "Excel workbook", options), frame=frame)
    head = source.read(_HEAD_BYTES[0])
    if re.match(rb"(\xef\xbb\xbf)?\s*\[\s*[\[{]", head):
        records = tables.json_document(text.decode(source.read(), source.name, options.encoding))
        if records:
            rows = [item if isinstance(item, dict) else {"pages": item} for item in records]
            return Input(sniff_frame(rows, source.name, "JSON", options), frame=rows)
    try:
        return Input(_text(source, head, len(head) < _HEAD_BYTES[0], options), source)
    except (UnknownFormatError, MissingColumnError):
        if len(head) < _HEAD_BYTES[0]:
            raise
    head = source.read(_HEAD_BYTES[1])
    return Input(_text(source, head, len(head) < _HEAD_BYTES[1], options), source)


def _text(source: Source, head: bytes, whole: bool, options: Options) -> Layout:
    name = source.name
    encoding = text.encoding_of(
        head[:4] if head[:1] in b"\xff\xfe" else b"", name, options.encoding
    )
    if text.is_wide(encoding):
        head = head.decode(encoding, "replace").encode()
    elif re.search(rb"[\x01-\x08]", head[:512].lstrip(b"\0")) and b"HTTP/" not in head:
        raise UnknownFormatError(f"{name}: is not text, Parquet, xlsx, gzip, bz2, xz or zip")
    head = head if whole else head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1]
    if not head:
        raise UnknownFormatError(f"{name}: a line is longer than the limit of 1 MB")
    # Servers write UTF-8, and a stray byte in a log says nothing about the other lines.
    log_cutting = Cutting(encoding)
    lines = text.split_lines(head, name, "utf-8" if text.is_wide(encoding) else encoding)
    if options.format in ("auto", "log") and lines.str.starts_with(w3c.HEADING).any():
        return _w3c(lines, name, log_cutting, options)
    cutting = log_cutting
    if options.encoding is None and not text.is_wide(encoding):
        cutting = Cutting()
    problem: InputError | None = None
    if (
        (options.format in ("auto", "table")
        and not options.log_format)
        or tables.is_json_lines(lines)
    ):
        try:
            return _text_table(source, head, lines, cutting, log_cutting, options)
        except MissingColumnError as error:
            problem = error
        except _NoTableError:
            pass
    if options.format in ("auto", "log"):
        formats = [custom_format(options.log_format)] if options.log_format else FORMATS
        for log_format in formats:
            rows = log_format.rows(lines, None, first=True)
            if options.log_format or not (rows[FILLER] | rows[DAMAGED]).all():
                return log_layout(log_format, name, log_cutting, options)
    if problem:
        raise problem
    timed = 2 * int(lines.str.contains(_CLOCK).sum()) > int(lines.str.contains(r"\S").sum())
    markup = bool(re.match(rb"(?i)\s*(<\?xml|<!doctype|<html|\{\s)", head))
    if options.format == "log" or (options.format == "auto" and (timed or markup)):
        raise UnknownFormatError(
            f"{name}: is no log or table that is known; describe a log with --log-format, "
            "give a table a header row, or pass --format sequences"
        )
    lines = lines if cutting.encoding else text.split_lines(head, name)
    shape = Sequences.sniff(lines)
    _kept([], {}, name, options)
    format = "SPMF sequences" if shape.separator == "spmf" else "a session a line"
    return Layout(name, format, "sequences", shape, cutting=cutting)


class _NoTableError(Exception):
    """The text has no header row."""


def _text_table(
    source: Source, head: bytes, lines: pl.Series, cutting: Cutting, utf8: Cutting, options: Options
) -> Layout:
    name = source.name
    if tables.is_json_lines(lines):
        sample = JsonLines().rows(lines, None, first=True)
        return _table(sample, name, "JSON lines", JsonLines(), utf8, options)
    known = partial(columns.is_known, options=options)
    lines = lines if cutting.encoding else text.split_lines(head, name)
    shape = Delimited.sniff(lines, known)
    fields = lines[0].split("\t")
    if len(fields) >= len(SNOWPLOW_COLUMNS) and re.fullmatch(r"[0-9a-f-]{36}", fields[6]):
        shape = Delimited("\t", SNOWPLOW_COLUMNS + tuple(map(str, range(131, len(fields)))), -1)
    sample = shape.rows(lines.head(SAMPLE_ROWS), None, first=True)
    if not _is_header(shape, lines, sample, source, options):
        raise _NoTableError
    format = _SEPARATOR_NAMES[shape.separator]
    return _table(sample, name, format, shape, replace(cutting, quoted=True), options)


def _is_header(
    shape: Delimited, lines: pl.Series, sample: pl.DataFrame, source: Source, options: Options
) -> bool:
    """A first session, such as "home,search,page", can look like a header. Its pages recur."""
    if options.format == "table" or any(getattr(options, option) for option in COLUMN_OPTIONS):
        return True
    known = sum(columns.is_known(name, options) for name in shape.columns)
    rows = sample.filter(~pl.col(FILLER))
    if len(shape.columns) < 2 or any(name.startswith(("/", "http")) for name in shape.columns):
        return shape.columns == ("pages",)
    if 2 * int(rows[DAMAGED].sum()) > len(rows) and known < 3:
        return False
    values = (
        rows.select(pl.concat_list(pl.nth(range(3, 3 + len(shape.columns))))).to_series().explode()
    )
    recurring = sum(values.is_in([name]).any() for name in shape.columns)
    if known >= 2:
        return 2 * recurring < len(shape.columns) or rows.is_empty()
    wordy = all(re.fullmatch(r"[^\W\d][\w .()-]*", name) for name in shape.columns)
    widths = lines.filter(lines != "").str.count_matches(shape.separator, literal=True)
    even = widths.slice(shape.header_line).n_unique() == 1 and len(rows) >= 2
    timed = bool(values.str.contains(f"{_CLOCK}|^[0-9]{{4}}-[0-9]{{2}}-|^1[0-9]{{9}}").any())
    # Ids repeat down a table's column, and never stray into another.
    apart = sum(rows[name].n_unique() for name in shape.columns) == values.n_unique()
    tabular = even and apart and (known or (source.suffix in (".csv", ".tsv") and len(rows) >= 5))
    return wordy and not recurring and (timed or bool(tabular))


def _table(
    rows: pl.DataFrame,
    name: str,
    format: str,
    shape: Shape | None,
    cutting: Cutting,
    options: Options,
) -> Layout:
    sample = rows.filter(~pl.col(FILLER) & ~pl.col(DAMAGED)).drop(LINE, FILLER, DAMAGED)
    if sample.is_empty():
        raise MissingColumnError(f"{name}: has no rows that fit its header")
    if pages := _pages_column(sample, options):
        found = {
            role: columns.matching(names, sample.columns) for role, names in _SAVED_ROLES.items()
        }
        roles = {"pages": (pages,), **{role: (names[0],) for role, names in found.items() if names}}
        kept = _kept(sample.columns, roles, name, options)
        cutting = replace(cutting, max_line=64 * MAX_LINE_BYTES)  # an overlong session is kept
        return Layout(name, f"sessions ({format})", "saved", shape, roles, cutting, kept)
    chosen = columns.find_columns(sample, options, name, records=format.startswith("JSON"))
    roles = chosen.roles

    def sampled(role: str) -> pl.Series:
        present = [name for name in roles.get(role, ()) if name in sample.columns]
        blank = pl.Series([None] * len(sample), dtype=pl.String)
        return sample.select(pl.coalesce(*present, blank)).to_series()

    return Layout(
        name,
        f"{chosen.vendor.name} ({format})" if chosen.vendor else format,
        "events",
        shape,
        roles,
        cutting,
        _kept(sample.columns, roles, name, options),
        chosen.vendor,
        are_serial_days(sampled("time")),
        bool((sampled("event").str.contains(PAGE_VIEW) & sampled("page").is_not_null()).any()),
    )


def _pages_column(sample: pl.DataFrame, options: Options) -> str | None:
    """The column that holds whole sessions, if one does."""
    wanted = [options.page_column] if options.page_column else ["pages", "sequence", "journey"]
    for name in columns.matching(wanted, sample.columns):
        listed = (
            sample[name].dtype != pl.String or sample[name].str.contains(r'^\[(["0-9].*)?\]$').all()
        )
        has_page = columns.named_roles(sample.columns).keys() & {"page", "event"}
        if listed or not (
            options.page_column or has_page or sample[name].str.contains("^[0-9]+$").all()
        ):
            return name
    return None


def log_layout(log_format: LogFormat, name: str, cutting: Cutting, options: Options) -> Layout:
    roles = {role: (role,) for role in log_format.columns}
    kept = _kept(log_format.columns, roles, name, options)
    return Layout(name, log_format.name, "log", log_format, roles, cutting, kept)


def _w3c(lines: pl.Series, name: str, cutting: Cutting, options: Options) -> Layout:
    fields = w3c.fields_of(lines.filter(lines.str.starts_with(w3c.HEADING))[0])
    found = columns.named_roles(fields)
    for needed in ("date", "time", "client", "page"):
        if needed not in found:
            raise InputError(f"{name}: its #Fields line has none for the {needed}; log that field")
    kept = _kept(fields, {role: (field,) for role, field in found.items()}, name, options)
    cutting = replace(cutting, heading=w3c.HEADING.encode())
    roles = {role: (role,) for role in w3c.ROLES}
    return Layout(name, "W3C extended log", "log", w3c.W3C(), roles, cutting, kept)


def _kept(
    names: Sequence[str], roles: columns.Roles, name: str, options: Options
) -> dict[str, str]:
    if options.keep_columns and not names:
        raise InputError(f'{name}: has only pages, and no column "{options.keep_columns[0]}"')
    kept = {asked: columns.given_column(asked, names, name) for asked in options.keep_columns}
    personal = {
        c for role in ("visitor", "session", "client", "forwarded") for c in roles.get(role, ())
    }
    for asked, column in kept.items():
        if column in personal or asked in (
            "session",
            "visitor",
            "start",
            "duration",
            "reason",
            "pages",
        ):
            raise InputError(
                f'{name}: "{asked}" names or times visitors or sessions; choose a column that groups them'
            )
    return kept
