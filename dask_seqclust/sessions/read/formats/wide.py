"""A table with a column for each step, as TraMineR and Sequenzo take sequences."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from dask_seqclust.files.chunks import Cutting
from dask_seqclust.files.columns import matching
from dask_seqclust.files.delimited import SEPARATORS, name_columns
from dask_seqclust.files.tables import Delimited
from dask_seqclust.files.text import normalized
from dask_seqclust.sessions.read.fields import columns
from dask_seqclust.sessions.read.formats.sequences import NO_SESSION
from dask_seqclust.sessions.read.layout import Layout
from dask_seqclust.sessions.read.options import Options

_IDS = {
    "session": r"(?i)((session|case|entity)[ _.]?)?id|session|case",
    "visitor": r"(?i)(user|visitor|person)[ _.]?id|user|visitor",
}
_STEP = r"(?i)(t|v|x|step|time|pos|position)[ _.]?"
_PAGES = "\0pages"
_TITLE_LINES = 10


@dataclass(frozen=True)
class StepTable:
    """The table's rows, with the cells of the `steps` as one more column."""

    table: Delimited
    steps: tuple[str, ...]

    def rows(self, lines: pl.Series, names: Sequence[str] | None, first: bool) -> pl.DataFrame:
        others = [name for name in names or () if name not in (_PAGES, *self.steps)]
        rows = self.table.rows(normalized(lines), [*others, *self.steps], first)
        # R and pandas fill short rows with these.
        pages = pl.concat_list(self.steps).list.filter(~pl.element().is_in(["NA", "NaN"]))
        return rows.with_columns(pages.alias(_PAGES)).drop(set(self.steps) - set(names or ()))


def wide_layout(lines: pl.Series, name: str, cutting: Cutting, options: Options) -> Layout | None:
    """The layout, if one of the first lines is a header like "id,age,T1,T2,T3"."""
    if options.page_column or options.time_column:
        return None
    above: list[str] = []
    for at, separator, header in _lines_of_cells(lines):
        names, filled = name_columns(header), [cell for cell in header if cell]
        ids = _id_columns(names, options)
        if not header[0] and options.session_column != "none":  # R's row names, pandas' index
            ids.setdefault("session", names[0])
        # Without an id, a later line is more likely a session than a header under a title.
        steps = _step_columns(filled, has_id=bool(ids)) if ids or not above else ()
        # Sessions can look like a title and a header, but their pages recur.
        words = [*above, *(cell for cell in filled if not cell.isdigit())]
        if steps and not lines[at + 1 :].str.split(separator).explode().is_in(words).any():
            roles: columns.Roles = {"pages": (_PAGES,)}
            roles |= {role: (columns.given_column(ids[role], names, name),) for role in ids}
            kept = columns.kept_columns(names, roles, name, options)
            shape, cutting = (
                StepTable(Delimited(separator, names, at), steps),
                replace(cutting, quoted=True),
            )
            return Layout(name, "a column a step", "saved", shape, roles, cutting, kept)
        if sum(columns.is_known(cell, options) for cell in filled) > 1:  # another kind of header
            break
        above += filled
    return None


def _lines_of_cells(lines: pl.Series) -> Iterator[tuple[int, str, list[str]]]:
    """The number, separator and cells of each of the first lines that has several."""
    skipped = lines.head(_TITLE_LINES).str.contains(NO_SESSION)
    for at, line in enumerate(lines.head(_TITLE_LINES)):
        separator = max(SEPARATORS, key=line.count)
        reader = csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)
        cells = [cell.strip() for cell in next(reader, [])]
        if not skipped[at] and sum(map(bool, cells)) > 1:
            yield at, separator, cells


def _id_columns(names: Sequence[str], options: Options) -> dict[str, str]:
    found = {}
    for role, pattern in _IDS.items():
        usual = next((name for name in names if re.fullmatch(pattern, name)), None)
        given = getattr(options, f"{role}_column")
        if given and matching([given], names):
            found[role] = given
        elif usual and given != "none":
            found[role] = given or usual
    return found


def _step_columns(names: list[str], has_id: bool) -> tuple[str, ...]:
    """In order. "p1,p2,p3" is a session: it has no id, and "p" is no step."""
    numbered = defaultdict(list)
    for name in names:
        if parts := re.fullmatch(r"(\D*)(\d{1,4})", name):
            numbered[parts[1]].append((int(parts[2]), name))
    prefix = max(numbered, key=lambda prefix: len(numbered[prefix]), default="")
    steps = tuple(name for _, name in sorted(numbered[prefix]))
    named_as_steps = re.fullmatch(_STEP, prefix)
    only_steps = named_as_steps and len(steps) == len(names)
    if len(set(steps)) < max(2, len(steps)) or not (has_id or only_steps):
        return ()
    # Exports of events number their custom columns too: dimension1, prop2.
    roles = columns.named_roles(names).keys()
    if roles & {"page", "request", "event", "activity"}:
        return () if roles & {"time", "date", "session"} else steps
    return () if "time" in roles and not named_as_steps and 2 * len(steps) < len(names) else steps
