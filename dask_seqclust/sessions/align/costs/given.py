"""Reads and checks a user's square table of costs, from a file or a frame."""

import csv
import io
import os
from collections import Counter
from typing import Any

import numpy as np

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.align.costs.listed import LARGEST_COST, ListedCosts

_FORM = "a square table with the states' names above its columns"


def read_costs(given: Any) -> ListedCosts:
    """The rows are named in a first column or an index, or else follow the columns' order."""
    if isinstance(given, str | os.PathLike):
        name, rows = _file_rows(given)
    elif hasattr(given, "columns"):
        name, rows = "the costs", _frame_rows(given)
    else:
        raise InputError(f"--costs takes a name, or a file or frame that holds {_FORM}")
    try:
        return _checked(*_square(rows))
    except InputError as error:
        raise InputError(f"{name}: {error.for_command}") from None


def _file_rows(path: str | os.PathLike[str]) -> tuple[str, list[list[str]]]:
    from dask_seqclust.files.sources import find_sources
    from dask_seqclust.files.text import decode  # Polars is slow to import

    try:
        source = find_sources(path)[0]
    except InputError as error:
        kinds = "constant, transitions, urls or a file"
        raise InputError(f"--costs takes {kinds}: {error.for_command}") from None
    text = decode(source.read(), source.name)
    separator = max(
        " ,;\t", key=lambda mark: 0.5 if mark == " " else text.split("\n")[0].count(mark)
    )
    try:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        return source.name, [row for row in rows if any(row)]
    except csv.Error as error:
        raise InputError(f"{source.name}: not CSV ({error}); save it as that") from None


def _frame_rows(frame: Any) -> list[list[str]]:
    rows, index = frame.to_numpy().tolist(), list(getattr(frame, "index", ()))
    if index != list(range(len(index))) or {*map(str, index)} == {*map(str, frame.columns)}:
        rows = [[label, *row] for label, row in zip(index, rows, strict=True)]
    return [list(map(str, row)) for row in (frame.columns, *rows)]


def _square(rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """The states, and the cells with their rows in that order."""
    header, *rows = rows or [[]]
    size, widths = len(rows), set(map(len, rows))
    if widths not in ({size}, {size + 1}) or not size <= len(header) <= max(widths):
        raise InputError(f"{size} rows do not fit the {len(header)} headings; give {_FORM}")
    states = list(map(_state, header[-size:]))
    names = states if widths == {size} else [_state(row[0]) for row in rows]
    columns, lines = Counter(states), Counter(names)
    for state in (*states, *names):
        if columns[state] != 1 or lines[state] != 1:
            raise InputError(f'the state "{state}" needs one row and one column; give {_FORM}')
    by_name = dict(zip(names, rows, strict=True))
    return states, [by_name[state][-size:] for state in states]


def _state(label: str) -> str:
    """R's tables of costs may write a state as "name->"."""
    return label.strip().removesuffix("->")


def _checked(states: list[str], cells: list[list[str]]) -> ListedCosts:
    costs = np.array([list(map(_number, row)) for row in cells])
    faults = {
        f"be a number up to {LARGEST_COST:g}": ~(costs <= LARGEST_COST),
        "not be negative": costs < 0,
        "be 0 from a state to itself": np.diag(costs.diagonal() != 0),
        "be symmetric: the same either way": ~np.isclose(costs, costs.T, rtol=1e-9, atol=0),
    }
    for rule, broken in faults.items():
        for row, column in np.argwhere(broken)[:1]:
            raise InputError(
                f'the cost from "{states[row]}" to "{states[column]}" is "{cells[row][column]}", '
                f"but a cost must {rule}"
            )
    above = np.triu_indices(len(states), 1)
    return ListedCosts(None, tuple(states), np.stack(above, axis=1), costs[above])


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan
