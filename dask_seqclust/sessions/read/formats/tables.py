"""The layout of a table, from its header and first rows."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from dask_seqclust.files import tables
from dask_seqclust.files.chunks import MAX_LINE_BYTES, Cutting
from dask_seqclust.files.columns import matching
from dask_seqclust.files.sources import Source
from dask_seqclust.files.tables import DAMAGED, FILLER, LINE, Delimited
from dask_seqclust.sessions.read.events import PAGE_VIEW
from dask_seqclust.sessions.read.fields import columns
from dask_seqclust.sessions.read.fields.column_names import SAVED_NAMES, SNOWPLOW_COLUMNS
from dask_seqclust.sessions.read.fields.times import are_serial_days
from dask_seqclust.sessions.read.layout import Layout, Shape
from dask_seqclust.sessions.read.options import COLUMN_OPTIONS, Options

SAMPLE_ROWS = 2000
TIMED = (
    r"[0-9]:[0-9]{2}:[0-9]{2}|[0-9][ T][0-9]{1,2}:[0-9]{2}| HTTP/[0-9]"
    r"|\b1[4-9][0-9]{8}(?:[0-9]{3})*\b.*[/A-Za-z]"
)
_SEPARATOR_NAMES = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars"}


def as_records(items: Iterable[Any]) -> list[dict[str, Any]]:
    """Each item is an event's fields, or a session's pages."""
    return [item if isinstance(item, dict) else {"pages": item} for item in items]


def frame_layout(frame: Any, name: str, format: str, options: Options) -> Layout:
    top = frame[:SAMPLE_ROWS] if isinstance(frame, list) else frame.head(SAMPLE_ROWS)
    return table_layout(tables.frame_rows(top, None), name, format, None, Cutting(), options)


def delimited_layout(
    lines: pl.Series, source: Source, cutting: Cutting, options: Options
) -> Layout | None:
    """None if the lines have no header row."""
    if options.format not in ("auto", "table"):
        return None
    lines, fields = lines.head(SAMPLE_ROWS), lines[0].split("\t")
    if len(fields) >= len(SNOWPLOW_COLUMNS) and re.fullmatch(r"[0-9a-f-]{36}", fields[6]):
        further = map(str, range(len(SNOWPLOW_COLUMNS), len(fields)))
        shape = Delimited("\t", (*SNOWPLOW_COLUMNS, *further), header_line=-1)
    else:
        shape = Delimited.sniff(lines, partial(columns.is_known, options=options))
    rows = shape.rows(lines, None, first=True)
    demanded = options.format == "table" or any(getattr(options, o) for o in COLUMN_OPTIONS)
    if not demanded and not _has_header(shape, rows.filter(~pl.col(FILLER)), source, options):
        return None
    format = _SEPARATOR_NAMES[shape.separator]
    return table_layout(rows, source.name, format, shape, replace(cutting, quoted=True), options)


def table_layout(
    rows: pl.DataFrame,
    name: str,
    format: str,
    shape: Shape | None,
    cutting: Cutting,
    options: Options,
) -> Layout:
    sample = rows.filter(~pl.col(FILLER) & ~pl.col(DAMAGED)).drop(LINE, FILLER, DAMAGED)
    if rows[FILLER].all():
        raise columns.NoRowsError(f"{name}: has no rows of data")
    if sample.is_empty():
        raise columns.MissingColumnError(f"{name}: no row is valid JSON or fits the header")
    if pages := _pages_column(sample, options):
        found = {role: matching(names, sample.columns) for role, names in SAVED_NAMES.items()}
        roles: columns.Roles = {"pages": (pages,)}
        roles |= {role: (names[0],) for role, names in found.items() if names}
        kept = columns.kept_columns(sample.columns, roles, name, options)
        cutting = replace(cutting, max_line=64 * MAX_LINE_BYTES)  # an overlong session is kept
        return Layout(name, f"sessions ({format})", "saved", shape, roles, cutting, kept)
    roles, vendor = columns.find_columns(sample, options, name, records=format.startswith("JSON"))

    def sampled(role: str) -> pl.Series:
        present = [sample[column] for column in roles.get(role, ()) if column in sample.columns]
        blank = pl.Series([None] * len(sample), dtype=pl.String)
        return sample.select(pl.coalesce(*present, blank)).to_series()

    views = sampled("event").str.contains(PAGE_VIEW) & sampled("page").is_not_null()
    return Layout(
        name,
        f"{vendor.name} ({format})" if vendor else format,
        "events",
        shape,
        roles,
        cutting,
        kept=columns.kept_columns(sample.columns, roles, name, options),
        vendor=vendor,
        serial_days=are_serial_days(sampled("time")),
        has_page_views=bool(views.any()),
    )


def _has_header(shape: Delimited, rows: pl.DataFrame, source: Source, options: Options) -> bool:
    """A first session, such as "home,search,page", can look like a header. But its pages recur."""
    names = shape.columns
    known = sum(columns.is_known(name, options) for name in names)
    if len(names) < 2 or any(name.startswith(("/", "http:", "https:")) for name in names):
        return names == ("pages",)
    if 2 * int(rows[DAMAGED].sum()) > len(rows) and known < 3:
        return False
    values = pl.concat([rows[name].drop_nulls() for name in names])
    recurring = sum(name in values for name in names)
    if known >= 2:
        return 2 * recurring < len(names)
    if recurring or not all(re.fullmatch(r"[^\W\d][\w .()-]*", name) for name in names):
        return False
    if values.str.contains(f"{TIMED}|^[0-9]{{4}}-[0-9]{{2}}-|^1[0-9]{{9}}").any():
        return True
    # A table is full, and its ids repeat down a column without straying into another.
    full = len(values) == len(rows) * len(names) and not rows[DAMAGED].any()
    apart = sum(rows[name].n_unique() for name in names) == values.n_unique() < len(values)
    return full and apart and (known > 0 or source.suffix in (".csv", ".tsv"))


def _pages_column(sample: pl.DataFrame, options: Options) -> str | None:
    """The column that holds whole sessions, if one does."""
    wanted = [options.page_column] if options.page_column else ["pages", "sequence", "journey"]
    has_page = options.page_column or columns.named_roles(sample.columns).keys() & {"page", "event"}
    for name in matching(wanted, sample.columns):
        cells = sample[name].drop_nulls()
        if cells.dtype != pl.String or cells.str.contains(r"""^\[(["'0-9].*)?\]$""").all():
            return name if len(cells) else None
        if not has_page and not cells.str.contains("^[0-9]+$").all():
            return name
    return None
