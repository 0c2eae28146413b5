"""A table with a column for each step, as TraMineR and Sequenzo take sequences."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from dask_seqclust.files.tables import FILLER, Delimited
from dask_seqclust.files.text import normalized
from dask_seqclust.sessions.read.fields import columns
from dask_seqclust.sessions.read.formats import saved
from dask_seqclust.sessions.read.formats.opening import Opening
from dask_seqclust.sessions.read.layout import Layout

_STEP = r"(?i)(t|v|x|step|time|pos|position)[ _.]?"
_PAGES = "\0pages"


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


def recognise(opening: Opening) -> Layout | None:
    """The layout, if the header is like "id,age,T1,T2,T3"."""
    name, options, table = opening.name, opening.options, opening.table
    shape = table.layout.shape
    if options.page_column or options.time_column or not isinstance(shape, Delimited):
        return None
    names, ids = shape.columns, saved.id_columns(shape.columns, name, options)
    steps = _step_columns([n for n in names if not n.startswith("column ")], has_id=bool(ids))
    # Sessions can look like a title and a header, but their pages recur.
    above = opening.lines.head(shape.header_line).str.split(shape.separator)
    above = above.filter(above.list.len() > 1).explode().drop_nulls()
    words = [*above, *(name for name in names if not name.isdigit())]
    cells = table.rows.filter(~pl.col(FILLER)).select(pl.col(names).is_in(words).any())
    if not steps or any(cells.row(0)) or (not ids and (above != "").sum() > 1):
        return None
    layout = table.laid_out(format="a column a step", shape=StepTable(shape, steps))
    return saved.with_roles(layout, {"pages": (_PAGES,), **ids})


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
