"""Tables as people save them (CSV, TSV, JSON lines, xlsx, Parquet), read as columns of text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files import delimited, nested, parquet
from dask_seqclust.files.delimited import HEADER_SEARCH_ROWS, Known
from dask_seqclust.files.nested import holders
from dask_seqclust.files.sources import Source
from dask_seqclust.files.text import decode, split_lines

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
    def sniff(cls, lines: pl.Series, known: Known) -> "Delimited":
        readings = []
        for separator in delimited.SEPARATORS:
            top = delimited.split_cells(lines.head(5 * HEADER_SEARCH_ROWS), separator)
            rows = top["cells"].head(HEADER_SEARCH_ROWS).to_list()
            fit, at = delimited.find_header(rows, known)
            readings.append(
                (fit, cls(separator, delimited.name_columns(rows[at]), top["line"][at]))
            )
        return max(readings, key=lambda reading: reading[0])[1]

    def rows(self, lines: pl.Series, names: Sequence[str] | None, first: bool) -> pl.DataFrame:
        """The named columns, or all. `first` says that `lines` start where the file does."""
        cells = delimited.split_cells(lines, self.separator)
        return _under_header(cells, self.columns, self.header_line if first else -1, names)


@dataclass(frozen=True)
class JsonLines:
    def rows(self, lines: pl.Series, names: Sequence[str] | None, first: bool) -> pl.DataFrame:
        # A record may follow a syslog or container prefix.
        found = lines.str.extract(r'(\{\s*".*)')
        # nginx writes \x22, which JSON lacks, unless it is told "escape=json".
        texts = found.str.replace_many(["\\\\", "\\x"], ["\\\\", "\\u00"]).to_list()
        records = [text and nested.parse_json(text) for text in texts]
        damaged = pl.Series([bool(text) for text in texts]) & _missing(records)
        return _from_records(records, names).with_columns(
            (_missing(records) & ~damaged).alias(FILLER), damaged.alias(DAMAGED)
        )


def read_table(source: Source, known: Known, encoding: str | None = None) -> pl.DataFrame:
    """A whole table's data rows. Empty cells are null, and nested fields are named `a.b`.

    `known` tells whether a text is a column name that the caller can use. It picks the
    separator, the sheet and the header row.
    """
    if (kind := binary_kind(source)) == "Parquet":
        rows = frame_rows(pl.concat(parquet.batches(source)), None)
    elif kind == "Excel":
        rows = excel_rows(source, known)
    else:
        text = decode(source.read(), source.name, encoding)
        lines = split_lines(text.encode(), source.name, "utf-8")
        if (document := json_document(text)) is not None:
            rows = _from_records(document, None)
        else:
            shape = JsonLines() if is_json_lines(lines) else Delimited.sniff(lines, known)
            rows = shape.rows(lines, None, first=True)
    if damaged := rows.filter(DAMAGED)[LINE].head(1).to_list():
        raise InputError(
            f"{source.name}, line {damaged[0] + 1}: broken JSON, or more cells than columns; "
            "mend or quote the line"
        )
    return rows.filter(~pl.col(FILLER)).drop(LINE, FILLER, DAMAGED)


def binary_kind(source: Source) -> str | None:
    return _MAGIC.get(source.read(4))


def is_json_lines(lines: pl.Series) -> bool:
    top = lines.filter(lines.str.contains(r"\S")).head(1000)
    prefixed = top.str.contains(r'^[^{"\t]*[ :]\{\s*".*\}\s*$')
    return bool(top.str.contains(r'^\s*\{\s*"').any()) or 2 * int(prefixed.sum()) > len(top)


def json_document(text: str) -> list[Any] | None:
    """The items, if all of `text` is one JSON array."""
    text = text.strip()
    if not text.startswith("[") or not text.endswith("]"):
        return None
    items = nested.parse_json(f"[{text}]")
    return items[0] if items and len(items) == 1 else None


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


_SOUND = {
    LINE: pl.int_range(pl.len(), dtype=pl.UInt32),
    FILLER: pl.lit(False),
    DAMAGED: pl.lit(False),
}


def _missing(records: Sequence[Any]) -> pl.Series:
    return pl.Series([not record for record in records], dtype=pl.Boolean)


def _from_records(records: Sequence[Any], names: Sequence[str] | None) -> pl.DataFrame:
    names = nested.column_names(records) if names is None else names
    columns = [_missing(records).alias(LINE), *(nested.text_column(records, n) for n in names)]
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
    columns = [_text(frame[n]) if n in own else nested.text_column(records, n) for n in names]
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
