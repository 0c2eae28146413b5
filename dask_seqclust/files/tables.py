"""Tables as people save them (CSV, TSV, JSON lines, xlsx, Parquet), read as columns of text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs

from dask_seqclust.errors import InputError
from dask_seqclust.files import delimited, nested
from dask_seqclust.files.delimited import HEADER_SEARCH_ROWS, Known
from dask_seqclust.files.nested import holders
from dask_seqclust.files.sources import Source

# Beside its columns, a row has its line, and whether it is filler (a title, a blank, a total)
# or damaged.
LINE, FILLER, DAMAGED = "\0line", "\0filler", "\0damaged"
_FIGURES = r"[-\d\s.,%:()$€£]*"
_TOTAL = (
    rf"(?i)^{_FIGURES}((grand |sub)?totals?|sum|summe|gesamt(summe|ergebnis)?)"
    rf"(:? \(?\d+ \w+\)?)?{_FIGURES}$"
)
_MAGIC = {b"PAR1": "Parquet", b"PK\x03\x04": "Excel", b"\xd0\xcf\x11\xe0": "Excel"}


@dataclass(frozen=True)
class Delimited:
    separator: str
    columns: tuple[str, ...]
    header_line: int  # -1 where there is none

    @classmethod
    def sniff(
        cls, lines: pl.Series, known: Known, separators: str = delimited.SEPARATORS
    ) -> "Delimited":
        readings = []
        for separator in separators:
            top = delimited.split_cells(lines.head(5 * HEADER_SEARCH_ROWS), separator)
            rows = top["cells"].head(HEADER_SEARCH_ROWS).to_list()
            # R's `write.table` puts no name above its row names.
            wider = {len(row) - len(rows[0]) for row in rows[1:]} == {1}
            if wider and all(row[-1] for row in rows) and lines.head(2).str.starts_with('"').all():
                rows[0].insert(0, "")
            fit, at = delimited.find_header(rows, known)
            columns = delimited.name_columns(rows[at])
            readings.append((fit, cls(separator, columns, top["line"][at])))
        return max(readings, key=lambda reading: reading[0])[1]

    def rows(self, lines: pl.Series, names: Sequence[str] | None, first: bool) -> pl.DataFrame:
        """The named columns, or all. `first` says that `lines` start where the file does."""
        cells = delimited.split_cells(lines, self.separator)
        return _under_header(cells, self.columns, self.header_line if first else -1, names)


@dataclass(frozen=True)
class JsonLines:
    def rows(self, lines: pl.Series, names: Sequence[str] | None, first: bool) -> pl.DataFrame:
        # A record may follow a syslog or container prefix.
        text = pl.first()
        prefixed = pl.when(~text.str.starts_with('{"')).then(text).str.extract(r'(\{\s*".*)')
        found = pl.when(text.str.starts_with('{"')).then(text).otherwise(prefixed)
        texts = lines.to_frame().select(found).to_series()
        if texts.str.contains("\\x", literal=True).any():
            # nginx writes \x22, which JSON lacks, unless it is told "escape=json".
            texts = texts.str.replace_many(["\\\\", "\\x"], ["\\\\", "\\u00"])
        records = nested.parse_all(texts.to_list())
        missing = _missing(records)
        return _from_records(records, names).with_columns(
            texts.is_null().alias(FILLER), (missing & texts.is_not_null()).alias(DAMAGED)
        )


def binary_kind(source: Source) -> str | None:
    return _MAGIC.get(source.read(4))


def is_json_lines(lines: pl.Series) -> bool:
    top = lines.filter(lines.str.contains(r"\S")).head(1000)
    prefixed = top.str.contains(r'^[^{"\t]*[ :]\{\s*".*\}\s*$')
    return bool(top.str.contains(r'^\s*\{\s*"').any()) or 2 * int(prefixed.sum()) > len(top)


def excel_rows(source: Source, known: Known) -> pl.DataFrame:
    """The rows of the sheet whose header fits best."""
    import fastexcel

    readings = []
    with source.open() as stream:
        book = fastexcel.read_excel(stream.read())
        for name in book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            fit, at = delimited.find_header(sheet.head(HEADER_SEARCH_ROWS).rows(), known)
            readings.append((fit, sheet, at))
    _, sheet, at = max(readings, key=lambda reading: reading[0])
    if sheet.is_empty():
        raise InputError(f"{source.name}: the workbook is empty")
    cells = sheet.select(cells=pl.concat_list(pl.all().fill_null(""))).with_row_index("line")
    return _under_header(cells, delimited.name_columns(sheet.row(at)), at, None)


def frame_rows(frame: Any, names: Sequence[str] | None) -> pl.DataFrame:
    """The named columns, or all, of a pandas or polars frame or of a list of records.

    Lists of plain values stay lists.
    """
    if isinstance(frame, list):
        return _from_records(frame, names)
    if not isinstance(frame, pl.DataFrame):
        frame = _from_pandas(frame, names)
    if LINE not in frame.columns:
        frame = frame.with_columns(**_SOUND)
    return _pick(frame, names).with_columns(pl.col(pl.String).replace("", None))


def unfolded(rows: pl.DataFrame, within: str, names: Sequence[str] | None) -> pl.DataFrame:
    """A row for each object in the JSON list `within` a row. Its fields are named `within.a`."""
    parsed = nested.parse_all(rows[within].to_list())
    lists = [items if isinstance(items, list) and items else [None] for items in parsed]
    objects, prefix = list(chain.from_iterable(lists)), f"{within}."
    inner = [name.removeprefix(prefix) for name in names or () if name.startswith(prefix)]
    columns = nested.text_columns(objects, nested.column_names(objects) if names is None else inner)
    repeated = rows.drop(within, cs.starts_with(prefix))[
        np.repeat(range(len(rows)), list(map(len, lists)))
    ]
    return repeated.with_columns(c.replace("", None).alias(prefix + c.name) for c in columns)


_SOUND = {
    LINE: pl.int_range(pl.len(), dtype=pl.UInt32),
    FILLER: pl.lit(False),
    DAMAGED: pl.lit(False),
}


def _missing(records: Sequence[Any]) -> pl.Series:
    return pl.Series([not record for record in records], dtype=pl.Boolean)


def _from_records(records: Sequence[Any], names: Sequence[str] | None) -> pl.DataFrame:
    names = nested.column_names(records) if names is None else names
    columns = [_missing(records).alias(LINE), *nested.text_columns(records, names)]
    return pl.DataFrame(columns).with_columns(pl.col(pl.String).replace("", None), **_SOUND)


def _under_header(
    rows: pl.DataFrame, columns: Sequence[str], header_line: int, names: Sequence[str] | None
) -> pl.DataFrame:
    cells, line = pl.col("cells"), pl.col("line")
    text = cells.list.join(" ").str.strip_chars()
    blank = text == ""
    lead = cells.list.first().str.strip_chars()
    # A total row holds its label and figures. It comes last, or leaves some cells empty.
    closing = (~blank).cum_sum(reverse=True) <= 3
    labelled = lead.str.contains(r"^\pL") & closing
    total = text.str.contains(_TOTAL) & (labelled | cells.list.contains(""))
    header_again = lead == columns[0]
    if len(columns) > 1:
        header_again &= cells.list.get(1, null_on_oob=True).str.strip_chars() == columns[1]
    filler = (line.cast(pl.Int64) <= header_line) | blank | header_again | total
    filler |= (cells.list.len() == 1) & lead.str.contains("^(#|```)") & (len(columns) > 1)
    surplus = cells.list.slice(len(columns)).list.join("").str.strip_chars() != ""
    wanted = columns if names is None else holders(columns, names)
    frame = rows.lazy().select(
        line.alias(LINE),
        filler.fill_null(False).alias(FILLER),
        (surplus & ~filler.fill_null(False)).alias(DAMAGED),
        *(
            cells.list.get(columns.index(name), null_on_oob=True).str.strip_chars().alias(name)
            for name in wanted
        ),
    )
    return frame_rows(frame.collect(), names)


def _from_pandas(frame: Any, names: Sequence[str] | None) -> pl.DataFrame:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    labels = delimited.name_columns([str(label) for label in frame.columns])
    columns = []
    for label in labels if names is None else holders(labels, names):
        values = frame.iloc[:, labels.index(label)]
        if values.dtype == object:  # it may mix types, which Arrow refuses
            texts = map(nested.as_text, values.where(values.notna(), None))
            columns.append(pl.Series(label, list(texts), pl.String))
        else:
            columns.append(pl.from_pandas(values).alias(label))
    return pl.DataFrame(columns)


def _pick(frame: pl.DataFrame, names: Sequence[str] | None) -> pl.DataFrame:
    own = [name for name in frame.columns if name not in _SOUND]
    if names is None:
        top = frame.select(own).head(1000).to_dicts()
        names = list(dict.fromkeys([*own, *nested.column_names(top)]))
    inner = [name for name in names if name not in own]
    records = frame.select(LINE, *holders(own, inner)).to_dicts() if inner else []
    found = dict(zip(inner, nested.text_columns(records, inner), strict=True))
    columns = [_text(frame[name]) if name in own else found[name] for name in names]
    return pl.DataFrame([*(frame[name] for name in _SOUND), *columns])


def _text(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if isinstance(kind, pl.List) and not kind.inner.is_nested():
        return column.cast(pl.List(pl.String))
    if kind.is_nested() or kind in (pl.Object, pl.Duration):
        return pl.Series(column.name, list(map(nested.as_text, column.to_list())), pl.String)
    if kind.is_float():  # pandas holds whole numbers as floats once one is missing
        whole = column.cast(pl.Int64, strict=False)
        return whole.cast(pl.String).zip_with(
            whole == column, column.fill_nan(None).cast(pl.String)
        )
    return column.cast(pl.String)
