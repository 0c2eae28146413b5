"""Recognises a table with a column for each step, as TraMineR and Sequenzo take sequences."""

import csv
import re

import polars as pl

from dask_seqclust.sessions.read.sequences import NO_SESSION, Sequences

_ID = r"(?i)|((session|user|visitor|case|entity|person)[ _.]?)?id|session|user|visitor|case"
_STEP = r"(?i)(t|v|x|step|time|pos|position)[ _.]?"


def wide_table(lines: pl.Series) -> Sequences | None:
    """The shape, if the header ends in numbered columns, as "id,age,T1,T2,T3" does.

    "p1,p2,p3" is a session, so a header must start with an id's name or be all of steps' names.
    """
    at = (~lines.str.contains(NO_SESSION)).arg_max() or 0
    separator = max(",;\t|", key=lines[at].count)
    names = [
        name.strip() for name in next(csv.reader([lines[at][:100_000]], delimiter=separator), [])
    ]
    last = re.fullmatch(r"(\D*)(\d{1,4})", names[-1]) if names else None
    if last is None:
        return None
    prefix, number, leading = last[1], int(last[2]), len(names)
    while leading and re.fullmatch(f"{re.escape(prefix)}0*{number}", names[leading - 1]):
        leading, number = leading - 1, number - 1
    named = re.fullmatch(_ID, names[0]) if leading else re.fullmatch(_STEP, prefix)
    recurs = any(
        line.split(separator)[0] == lines[at].split(separator)[0] for line in lines[at + 1 :]
    )
    if len(names) - leading < 2 or not named or recurs:
        return None
    return Sequences(separator, header_lines=at + 1, first_step=leading)
