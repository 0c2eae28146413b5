"""Recognises a table with a column for each step, as TraMineR and Sequenzo take sequences."""

import csv
import re
from collections import defaultdict

import polars as pl

from dask_seqclust.sessions.read.sequences import NO_SESSION, Sequences

_ID = r"(?i)((session|user|visitor|case|entity|person)[ _.]?)?id|session|user|visitor|case"
_STEP = r"(?i)(t|v|x|step|time|pos|position)[ _.]?"
_TITLE_LINES = 10


def wide_table(lines: pl.Series) -> Sequences | None:
    """The shape, if the first line of several cells is a header like "id,age,T1,T2,T3"."""
    skipped = lines.str.contains(NO_SESSION)
    for at, line in enumerate(lines.head(_TITLE_LINES)):
        separator = max(",;\t|", key=line.count)
        names = [
            name.strip() for name in next(csv.reader([line[:100_000]], delimiter=separator), [])
        ]
        if not skipped[at] and sum(map(bool, names)) > 1:
            steps = _step_columns(names)
            # A first session can look like a header, but its pages recur.
            below = lines[at + 1 :].str.split(separator).explode()
            recurs = below.is_in([name for name in names if name and not name.isdigit()]).any()
            return Sequences(separator, at + 1, steps=steps) if steps and not recurs else None
    return None


def _step_columns(names: list[str]) -> tuple[int, ...]:
    """Their positions, in order. "p1,p2,p3" is a session: it has no id, and "p" is no step."""
    numbered = defaultdict(list)
    for at, name in enumerate(names):
        if parts := re.fullmatch(r"(\D*)(\d{1,4})", name):
            numbered[parts[1]].append((int(parts[2]), at))
    prefix = max(numbered, key=lambda prefix: len(numbered[prefix]), default="")
    has_id = not names[0] or any(re.fullmatch(_ID, name) for name in names)
    only_steps = re.fullmatch(_STEP, prefix) and len(numbered[prefix]) == sum(map(bool, names))
    if len(numbered[prefix]) < 2 or not (has_id or only_steps):
        return ()
    return tuple(at for _, at in sorted(numbered[prefix]))
