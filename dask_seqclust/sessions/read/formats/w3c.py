"""W3C extended logs (IIS, CloudFront), whose `#Fields` lines may change the columns midway."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.delimited import split_cells
from dask_seqclust.files.tables import DAMAGED, FILLER, LINE
from dask_seqclust.sessions.read.distinct import per_distinct
from dask_seqclust.sessions.read.fields.columns import named_roles
from dask_seqclust.sessions.read.fields.times import parse_times
from dask_seqclust.sessions.read.formats.opening import Opening
from dask_seqclust.sessions.read.layout import Layout

HEADING, _DATE = "#Fields:", "#Date:"
_WHEN_AND_WHO = ("date", "time", "client", "forwarded", "agent")
ROLES = (*_WHEN_AND_WHO, "host", "page", "query", "method", "status", "referrer")


@dataclass(frozen=True)
class W3C:
    def rows(self, lines: pl.Series, names: Sequence[str] | None, first: bool) -> pl.DataFrame:
        """A column for each of `ROLES`, and for any field among `names`."""
        text = pl.col("text")
        frame = lines.str.strip_chars(" ").to_frame("text").with_row_index(LINE)
        frame = frame.with_columns(
            (text.str.starts_with("#") | (text == "")).alias(FILLER),
            heading=pl.when(text.str.starts_with(HEADING)).then(text).forward_fill().fill_null(""),
            since=text.str.extract(f"^{_DATE} *(.+)").forward_fill(),
        )
        parts = [frame.filter(FILLER).select(LINE, FILLER, pl.lit(False).alias(DAMAGED))]
        for (heading,), part in frame.filter(~pl.col(FILLER)).group_by("heading"):
            parts.append(_section(part, fields_of(heading), names or ()))
        rows = pl.concat(parts, how="diagonal").sort(LINE)
        absent = {*ROLES, *(names or ())} - {*rows.columns}
        return rows.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)


def recognise(opening: Opening) -> Layout | None:
    name, options = opening.name, opening.options
    headings = opening.lines.filter(opening.lines.str.starts_with(HEADING))
    if headings.is_empty() or options.format not in ("auto", "log"):
        return None
    fields = fields_of(headings[0])
    for needed in ("time", "client", "page"):
        if needed not in named_roles(fields):
            raise InputError(f"{name}: its #Fields line has none for the {needed}; log that field")
    cutting = replace(opening.logged, headings=(HEADING.encode(), _DATE.encode()))
    roles = {role: (role,) for role in ROLES}
    return Layout(name, "W3C extended log", W3C(), roles, cutting, fields, log=True, timezone="UTC")


def fields_of(heading: str) -> list[str]:
    return heading.removeprefix(HEADING).split()


def _section(part: pl.DataFrame, fields: list[str], names: Sequence[str]) -> pl.DataFrame:
    texts = part["text"]
    tabs = texts.str.contains("\t", literal=True).any()
    split = (
        texts.str.split("\t").to_frame("cells").with_row_index("line")
        if tabs
        else split_cells(texts, " ", multiline=False)
    )
    wanted = {name: name for name in names if name in fields}
    wanted |= {role: name for role, name in named_roles(fields).items() if role in ROLES}
    since = part["since"].gather(split["line"])
    cells, surplus = pl.col("cells"), pl.col("cells").list.len().cast(pl.Int64) - len(fields)
    rows = split.select(
        part[LINE].gather(split["line"]),
        pl.lit(False).alias(FILLER),
        (surplus < 0 if tabs else surplus != 0).alias(DAMAGED),
        **{
            column: cells.list.get(fields.index(field), null_on_oob=True)
            for column, field in wanted.items()
        },
    )
    if "date" in rows or "time" not in rows:
        return rows
    return rows.with_columns(date=_days(since, rows["time"]))


def _days(since: pl.Series, clocks: pl.Series) -> pl.Series:
    """The day of the last `#Date` line, or the next where the clock has since passed midnight."""
    start = pl.lit(per_distinct(since, parse_times)["time"]).cast(pl.Datetime("us"))
    hour = pl.lit(clocks).str.extract("^([0-9]+):").cast(pl.Int32, strict=False)
    later = (start.dt.hour() - hour > 12).fill_null(False).cast(pl.Int32)
    return pl.select((start + pl.duration(days=later)).dt.strftime("%Y-%m-%d")).to_series()
