"""Tells a table's header from a first session, such as "home,search,page", whose pages recur."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from dask_seqclust.files.columns import matching
from dask_seqclust.files.delimited import Known
from dask_seqclust.files.tables import DAMAGED
from dask_seqclust.sessions.read.fields.column_names import ID_NAMES, SESSION_CELLS
from dask_seqclust.sessions.read.fields.columns import ROW_NUMBERS
from dask_seqclust.sessions.read.fields.periods import series_of

TIMED = (
    r"[0-9]:[0-9]{2}:[0-9]{2}|[0-9][ T][0-9]{1,2}:[0-9]{2}| HTTP/[0-9]"
    r"|\b1[4-9][0-9]{8}(?:[0-9]{3})*\b.*[/A-Za-z]"
)


def is_header(names: Sequence[str], rows: pl.DataFrame, known: Known, suffix: str) -> bool:
    if any(name.startswith(("/", "http:", "https:")) for name in names):
        return False
    values = pl.concat([rows[name].drop_nulls() for name in names])
    named, recurring = sum(map(known, names)), sum(name in values for name in names)
    if len(names) == 1:
        words = not (recurring or values.str.contains(" ").any())
        return bool(matching(SESSION_CELLS, names) or (named and words))
    if 2 * int(rows[DAMAGED].sum()) > len(rows) and named < 3:
        return False
    if named >= 2:
        return 2 * recurring < len(names)
    if recurring or not all(re.fullmatch(r"[^\W\d][\w .()-]*", name) for name in names):
        return False
    if values.str.contains(f"{TIMED}|^[0-9]{{4}}-[0-9]{{2}}-|^1[0-9]{{9}}").any():
        return True
    expected = named > 0 or suffix in (".csv", ".tsv")
    return not rows[DAMAGED].any() and _are_columns(rows.select(names), values, expected)


def is_spaced_header(lines: pl.Series, known: Known) -> bool:
    """As R's `write.table` has it. Most lines of words are sessions, so most must be names."""
    rows = lines.str.extract_all(r'[^\s"]+')
    words = rows[0].to_list()
    series = Counter(series_of(word) for word in words if re.search(r"\D\d|[a-z]{3}\W", word))
    named, steps = sum(map(known, words)), sum(count for count in series.values() if count > 2)
    mostly_names = (named or lines[0].startswith('"')) and 2 * (named + steps) > len(words) > 1
    return bool(mostly_names) and not rows[1:].explode().is_in(words).any()


def _are_columns(cells: pl.DataFrame, values: pl.Series, expected: bool) -> bool:
    """In a table a place has a meaning: it holds numbers, or an id, or values of its own."""
    numbers = any(column.str.contains(r"^[0-9.]+$").fill_null(False).all() for column in cells)
    ids = matching([*ID_NAMES["session"], *ROW_NUMBERS], cells.columns)
    if (numbers and len(cells) > 1) or ids:
        return True
    if len(values) < cells.height * cells.width:
        return False
    ids_first = len(cells) > 4 and cells.to_series().is_unique().all()
    apart = sum(column.n_unique() for column in cells) == values.n_unique() < len(values)
    return (ids_first and 2 * values.n_unique() < len(values)) or (apart and expected)
