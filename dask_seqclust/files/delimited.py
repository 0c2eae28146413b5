"""Splits lines into cells, and finds the header among the rows of an untidy table."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence

import polars as pl

SEPARATORS = ",\t;|"
HEADER_SEARCH_ROWS = 60
Known = Callable[[str], bool]
_JOINT = "\x1f"

csv.field_size_limit(max(csv.field_size_limit(), 2**24))


def split_cells(lines: pl.Series, separator: str, multiline: bool = True) -> pl.DataFrame:
    """A row for each record: the `line` where it starts, counted from 0, and its `cells`."""
    if not lines.str.contains('"', literal=True).any():
        return lines.str.split(separator).to_frame("cells").with_row_index("line")
    texts = (lines + "\n").to_list()
    starts, records, at = [], [], 0
    while at < len(texts):
        first = at
        rest = map(texts.__getitem__, range(first, len(texts) if multiline else first + 1))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                starts.append(at)
                records.append(_JOINT.join(cells))
                at = first + reader.line_num
        except csv.Error:  # a stray quote must not swallow the lines after it
            starts.append(at)
            records.append(_JOINT.join(_loose_cells(texts[at][:-1], separator)))
            at += 1
    cells_column = pl.Series(records, dtype=pl.String).str.split(_JOINT)
    return pl.DataFrame({"line": pl.Series(starts, dtype=pl.UInt32), "cells": cells_column})


def _loose_cells(line: str, separator: str) -> list[str]:
    if separator == "\t" or line.count('"') % 2:
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def find_header(rows: Sequence[Sequence[str | None]], known: Known) -> tuple[tuple[int, ...], int]:
    """How well the likeliest header fits, for comparison with other readings, and its row."""
    filled = [[cell.strip() for cell in row if cell and cell.strip()] for row in rows]
    widths = Counter(len(row) for row, cells in zip(rows, filled, strict=True) if len(cells) > 1)
    usual, agreeing = widths.most_common(1)[0] if widths else (1, 0)
    fits = [
        (sum(map(known, set(cells))), len(row) == usual and 2 * len(cells) > usual, bool(cells))
        for row, cells in zip(rows, filled, strict=True)
    ]
    if not fits:
        return (), 0
    # A lone known word is as likely a value, or part of a title, as a column's name.
    ranks = [(names if names > 1 else 0, *shape) for names, *shape in fits]
    best = ranks.index(max(ranks))
    return (fits[best][0], agreeing, usual), best


def name_columns(header: Sequence[str | None]) -> tuple[str, ...]:
    """The header's names, made distinct and none empty."""
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = (cell or "").strip() or f"column {number}"
        taken = name in names or re.fullmatch(r"\*|\^.*\$", name)  # polars takes these for patterns
        names.append(f"{name} ({number})" if taken else name)
    return tuple(names)
