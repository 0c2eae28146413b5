"""Splits lines into cells, and finds the header among the rows of an untidy table."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import polars as pl

SEPARATORS = ",\t;|"
HEADER_SEARCH_ROWS = 60
Known = Callable[[str], bool]
_QUOTED = '"(?:[^"]|"")*"'


def split_cells(lines: pl.Series, separator: str, multiline: bool = True) -> pl.DataFrame:
    """A row for each record: the `line` where it starts, counted from 0, and its `cells`."""
    if not lines.str.contains('"', literal=True).any():
        return lines.str.split(separator).to_frame("cells").with_row_index("line")
    mark = pl.escape_regex(separator)
    bare = rf'(?:"[^"{mark}]*"|[^" {mark}][^"{mark}]*)?'
    if separator != " " and lines.str.contains(f"^{bare}(?:{mark}{bare})*$").all():
        return split_cells(lines.str.replace_all('"', "", literal=True), separator)
    starts = pl.int_range(len(lines), dtype=pl.UInt32, eager=True)
    cell = rf' *(?:{_QUOTED}|[^{mark}\n" ][^{mark}\n]*|)'
    record = rf"(?:{cell}{mark})*{cell}"
    if multiline and not lines.str.contains(f"^{record}$").all():
        # A record must be sound throughout, or a stray quote would swallow the lines after it.
        lines = (lines + "\n").str.join("").str.extract_all(rf"{record}\n|.*\n").explode()
        breaks = lines.str.count_matches("\n", literal=True)
        starts, lines = breaks.cum_sum() - breaks, lines.str.strip_suffix("\n")
    cells = (lines + separator).str.extract_all(rf" *(?:{_QUOTED}|[^{mark}]*){mark}")
    cells = cells.list.eval(pl.element().str.strip_suffix(separator).str.strip_chars_start(" "))
    text = pl.element()
    inner = text.str.strip_prefix('"').str.strip_suffix('"').str.replace_many(['""'], ['"'])
    quoted = text.str.starts_with('"') & text.str.ends_with('"')
    unquoted = cells.list.eval(pl.when(quoted).then(inner).otherwise(text))
    return pl.DataFrame({"line": starts, "cells": unquoted})


def find_header(rows: Sequence[Sequence[str | None]], known: Known) -> tuple[tuple[int, ...], int]:
    """How well the likeliest header fits, for comparison with other readings, and its row."""
    filled = [[cell.strip() for cell in row if cell and cell.strip()] for row in rows]
    widths = Counter(len(row) for row, cells in zip(rows, filled, strict=True) if len(cells) > 1)
    usual, agreeing = widths.most_common(1)[0] if widths else (1, 0)
    # A name that other rows hold as well is a value. A header may be repeated whole, though.
    seen = Counter(cell for cells in set(map(frozenset, filled)) for cell in cells)
    named = {cell for cell, times in seen.items() if times == 1 and known(cell)}

    def full(row: Sequence[str | None], cells: list[str]) -> bool:
        beside_row_names = len(row) == usual == 2 and bool(row[1])  # which have no heading
        return len(row) >= usual and (2 * len(cells) > usual or beside_row_names)

    fits = [
        (len(named.intersection(cells)), full(row, cells), bool(cells))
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
