"""`Opening`: the start of an input, as lines and as a table, for the recognisers to look at."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files import tables, text
from dask_seqclust.files.chunks import Cutting
from dask_seqclust.files.columns import matching
from dask_seqclust.files.delimited import Known
from dask_seqclust.files.sources import Source
from dask_seqclust.files.tables import DAMAGED, FILLER, LINE, Delimited, JsonLines
from dask_seqclust.sessions.read.fields import columns
from dask_seqclust.sessions.read.fields.column_names import (
    ID_NAMES,
    SESSION_CELLS,
)
from dask_seqclust.sessions.read.fields.periods import series_of
from dask_seqclust.sessions.read.layout import Layout
from dask_seqclust.sessions.read.options import COLUMN_OPTIONS, Options

SAMPLE_ROWS = 2000
TIMED = (
    r"[0-9]:[0-9]{2}:[0-9]{2}|[0-9][ T][0-9]{1,2}:[0-9]{2}| HTTP/[0-9]"
    r"|\b1[4-9][0-9]{8}(?:[0-9]{3})*\b.*[/A-Za-z]"
)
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
        shape = Delimited.sniff(lines, known)
        if len(shape.columns) == 1 and _is_spaced_header(shape.columns[0].split(), known):
            shape = Delimited.sniff(lines, known, " ")
        layout = Layout(self.name, _SEPARATOR_NAMES[shape.separator], shape, cutting=cutting)
        top = TableTop(shape.rows(lines, None, first=True), layout)
        return replace(top, headed=self._has_header(shape, top.data))

    def _has_header(self, shape: Delimited, rows: pl.DataFrame) -> bool:
        """A first session, such as "home,search,page", can look like one. But its pages recur."""
        names, options = shape.columns, self.options
        if options.format != "auto" or any(getattr(options, name) for name in COLUMN_OPTIONS):
            return options.format in ("auto", "table")
        known = sum(columns.is_known(name, options) for name in names)
        if len(names) < 2 or any(name.startswith(("/", "http:", "https:")) for name in names):
            if len(names) > 1 or not known:
                return False
            cells = rows[names[0]]
            return bool(matching(SESSION_CELLS, names)) or not (
                cells.str.contains(" ").any() or names[0] in cells
            )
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
        full = len(values) == len(rows) * len(names) and not rows[DAMAGED].any()
        numeric = any(
            rows[name].str.contains(r"^[0-9.]+$").fill_null(False).all() for name in names
        )
        listing = len(rows) > 4 and rows[names[0]].is_unique().all() and full
        if (
            (numeric and len(rows) > 1)
            or (listing and 2 * values.n_unique() < len(values))
            or matching(ID_NAMES["session"], names)
        ):
            return not rows[DAMAGED].any()
        # A table is full, and its ids repeat down a column without straying into another.
        apart = sum(rows[name].n_unique() for name in names) == values.n_unique() < len(values)
        return full and apart and (known > 0 or self.name.lower().endswith((".csv", ".tsv")))


def _is_spaced_header(words: Sequence[str], known: Known) -> bool:
    """As R's `write.table` has it. Most lines of words are sessions, so most must be names."""
    words = [word.strip('"') for word in words]
    series = Counter(series_of(word) for word in words if re.search(r"\D\d|[a-z]{3}\W", word))
    named = sum(map(known, words)) + sum(count for count in series.values() if count > 2)
    return len(words) > 1 and 2 * named > len(words)
