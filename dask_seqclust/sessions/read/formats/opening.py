"""`Opening`: the start of an input, as lines and as a table, for the recognisers to look at."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files import tables, text
from dask_seqclust.files.chunks import Cutting
from dask_seqclust.files.sources import Source
from dask_seqclust.files.tables import DAMAGED, FILLER, LINE, Delimited, JsonLines
from dask_seqclust.sessions.read.fields import columns, headers
from dask_seqclust.sessions.read.layout import Layout
from dask_seqclust.sessions.read.options import COLUMN_OPTIONS, Options

SAMPLE_ROWS = 2000
_JSON_SAMPLE_LINES = 20_000
_SEPARATOR_NAMES = {
    " ": "table with spaces",
    ",": "CSV",
    "\t": "TSV",
    ";": "CSV with semicolons",
    "|": "CSV with bars",
}


class UnknownFormatError(InputError):
    """Text that is nothing we know, such as an error log in a folder of access logs."""


@dataclass(frozen=True)
class TableTop:
    """A table's first rows, and a `layout` that gives its rows and has no roles yet."""

    rows: pl.DataFrame
    layout: Layout
    headed: bool = True  # false where the supposed header may be data
    floats: frozenset[str] = frozenset()  # the columns that a frame holds as such

    @property
    def columns(self) -> list[str]:
        return self.rows.drop(LINE, FILLER, DAMAGED).columns

    @property
    def data(self) -> pl.DataFrame:
        return self.rows.filter(~pl.col(FILLER))

    def laid_out(self, **changes: Any) -> Layout:
        return replace(self.layout, fields=self.sample.columns, **changes)

    @cached_property
    def sample(self) -> pl.DataFrame:
        name = self.layout.name
        if self.rows[FILLER].all():
            raise columns.NoRowsError(f"{name}: has no rows of data")
        sound = self.rows.filter(~pl.col(FILLER) & ~pl.col(DAMAGED))
        if sound.is_empty():
            raise columns.MissingColumnError(f"{name}: no row is valid JSON or fits the header")
        return sound.drop(LINE, FILLER, DAMAGED)


@dataclass(frozen=True)
class Opening:
    """Of a frame, or of a file that is no text, it has the table alone."""

    name: str
    options: Options
    frame: TableTop | None = None
    head: bytes = field(default=b"", repr=False)
    encoding: str | None = None  # where it is given, or a byte-order mark shows it
    source: Source | None = None
    header: tuple[str, ...] = ()  # where another file holds it, between tabs

    @classmethod
    def of_frame(cls, frame: Any, name: str, format: str, options: Options) -> "Opening":
        records = isinstance(frame, list)
        rows = tables.frame_rows(frame[:SAMPLE_ROWS] if records else frame.head(SAMPLE_ROWS), None)
        kinds = [] if records else zip(frame.columns, frame.dtypes, strict=True)
        floats = frozenset(str(column) for column, kind in kinds if "float" in str(kind).lower())
        return cls(
            name, options, TableTop(rows, Layout(name, format, records=records), True, floats)
        )

    @classmethod
    def of_text(cls, source: Source, size: int, options: Options) -> "Opening":
        name, head, encoding = source.name, source.read(size), None
        whole = len(head) < size
        if options.encoding or head.startswith((b"\xff\xfe", b"\xfe\xff")):
            encoding = text.encoding_of(head[:4], name, options.encoding)
        if encoding and text.is_wide(encoding):
            head = head.decode(encoding, "replace").encode()
        elif re.search(rb"[\x01-\x08]", head[:512]) and b"HTTP/" not in head:
            raise InputError(f"{name}: is not text, Parquet, xlsx, gzip, bz2, xz or zip")
        head = head if whole else head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1]
        if not head:
            raise UnknownFormatError(f"{name}: a line is longer than the limit of 1 MB")
        return cls(name, options, None, head, encoding, source)

    @property
    def logged(self) -> Cutting:
        """Servers write UTF-8, whatever stray bytes they log."""
        return Cutting(self.encoding or "utf-8")

    @cached_property
    def lines(self) -> pl.Series:
        return self.logged.lines(self.head, self.name)

    @cached_property
    def table(self) -> TableTop:
        if self.frame:
            return self.frame
        if self.options.format != "sequences" and tables.is_json_lines(self.lines):
            rows = JsonLines().rows(self.lines.tail(_JSON_SAMPLE_LINES), None, first=True)
            layout = Layout(self.name, "JSON lines", JsonLines(), cutting=self.logged, records=True)
            return TableTop(rows, layout)
        # A spreadsheet may be ASCII for a while, so each chunk's encoding is found by itself.
        cutting = Cutting(self.encoding, quoted=True)
        lines = cutting.lines(self.head, self.name).head(SAMPLE_ROWS)
        known = partial(columns.is_known, options=self.options)
        shape = Delimited("\t", self.header, -1) if self.header else Delimited.sniff(lines, known)
        if len(shape.columns) == 1 and headers.is_spaced_header(lines, known):
            shape = Delimited.sniff(lines, known, " ")
        layout = Layout(self.name, _SEPARATOR_NAMES[shape.separator], shape, cutting=cutting)
        top = TableTop(shape.rows(lines, None, first=True), layout)
        options, suffix = self.options, self.source.suffix if self.source else ""
        if options.format != "auto" or any(getattr(options, name) for name in COLUMN_OPTIONS):
            return replace(top, headed=options.format in ("auto", "table"))
        return replace(top, headed=headers.is_header(shape.columns, top.data, known, suffix))
