"""A record for each visit with a list of its events, as Matomo's API and OTTO's data have."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from dask_seqclust.files import tables
from dask_seqclust.files.columns import matching
from dask_seqclust.files.tables import Delimited
from dask_seqclust.sessions.read.fields.column_names import NAMES
from dask_seqclust.sessions.read.fields.columns import named_roles
from dask_seqclust.sessions.read.formats import event_tables, saved
from dask_seqclust.sessions.read.formats.opening import SAMPLE_ROWS, Opening, TableTop
from dask_seqclust.sessions.read.layout import Layout

_LISTS = ("events", "actionDetails", "hits", "actions", "pageviews", "pages", "clicks", "steps")
_OBJECTS = r'^\[\s*\{\s*"'
_ACTIONS = "actionDetails"
_NUMBERED = re.compile(rf"(\w+) \({_ACTIONS} (\d+)\)")


@dataclass(frozen=True)
class Folded:
    """Matomo's CSV, with the columns like "url (actionDetails 0)" as a list again."""

    table: Delimited

    def rows(self, lines: pl.Series, names: Sequence[str] | None, first: bool) -> pl.DataFrame:
        numbered = [found for name in self.table.columns if (found := _NUMBERED.fullmatch(name))]
        fields: dict[int, list[pl.Expr]] = defaultdict(list)
        for found in numbered:
            fields[int(found[2])].append(pl.col(found[0]).alias(found[1]))
        actions = (
            pl.when(pl.coalesce(some).is_not_null()).then(pl.struct(some).struct.json_encode())
            for _, some in sorted(fields.items())
        )
        listed = "[" + pl.concat_str(actions, separator=",", ignore_nulls=True) + "]"
        rows = self.table.rows(lines, None, first).with_columns(listed.alias(_ACTIONS))
        return tables.frame_rows(rows.drop(found[0] for found in numbered), names)


def recognise(opening: Opening) -> Layout | None:
    table = opening.table
    if not table.headed or saved.is_ours(table.columns):
        return None
    shape = table.layout.shape
    if isinstance(shape, Delimited) and any(map(_NUMBERED.fullmatch, shape.columns)):
        folded = Folded(shape)
        lines = table.layout.cutting.lines(opening.head, opening.name).head(SAMPLE_ROWS)
        table = TableTop(folded.rows(lines, None, first=True), replace(table.layout, shape=folded))
    texts = [column for column in table.sample if column.dtype == pl.String]
    lists = [column.name for column in texts if column.str.contains(_OBJECTS).any()]
    # An event of its own may list other things, such as the items bought.
    of_events = named_roles(table.columns).keys() & {"page", "request", "event"}
    within = next(iter(matching(_LISTS, lists) or ([] if of_events else lists)), None)
    if within is None:
        return None
    rows = tables.unfolded(table.rows.head(SAMPLE_ROWS // 4), within, None)
    inner = [name for name in rows.columns if name.startswith(f"{within}.")]
    # What each event has comes before what its visit has, such as a start or a landing page.
    own = named_roles(inner).keys() & {"page", "activity", "event", "time"}
    own |= {"page"} if "activity" in own else set()
    outer = matching((name for role in own for name in NAMES[role]), table.columns)
    unfolded = TableTop(rows.drop(outer, strict=False), replace(table.layout, within=within))
    return event_tables.recognise(replace(opening, frame=unfolded))
