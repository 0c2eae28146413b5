"""A table with no header, whose columns are known by their values."""

import re
from dataclasses import replace
from typing import Any

import polars as pl

from dask_seqclust.files.delimited import name_columns
from dask_seqclust.files.sources import Source
from dask_seqclust.files.tables import DAMAGED, Delimited
from dask_seqclust.sessions.read.fields.addresses import ADDRESS
from dask_seqclust.sessions.read.fields.ordering import DAY, MOMENT
from dask_seqclust.sessions.read.fields.roles import METHODS, PATH
from dask_seqclust.sessions.read.fields.times import CLOCK
from dask_seqclust.sessions.read.formats import event_tables, saved
from dask_seqclust.sessions.read.formats.opening import (
    SAMPLE_ROWS,
    Opening,
    TableTop,
    UnknownFormatError,
)
from dask_seqclust.sessions.read.layout import Layout
from dask_seqclust.sessions.read.options import COLUMN_OPTIONS, Options

# Snowplow's enriched events come as 131 tab-separated fields.
_SNOWPLOW = {
    0: "app_id", 1: "platform", 3: "collector_tstamp", 4: "dvce_created_tstamp", 5: "event",
    6: "event_id", 12: "user_id", 15: "domain_userid", 17: "network_userid", 18: "geo_country",
    29: "page_url", 31: "page_referrer", 35: "page_urlpath", 77: "useragent",
    123: "domain_sessionid", 124: "derived_tstamp", 126: "event_name",
}  # fmt: skip
_YOOCHOOSE = r"^[0-9]+,[-0-9T:]{19}\.[0-9]{3}Z,[0-9]{9,10},[^,]*$"
_STAMP = rf"{MOMENT}|^[89][0-9]{{8}}$"  # epochs had nine digits until 2001
_FEWEST_ROWS = 6
_LEVEL = r"\b(TRACE|DEBUG|INFO|NOTICE|WARN(ING)?|ERROR|FATAL)\b"
# A column is named for the first of these that its values fit. Each name is given once.
_TELLING = {
    "timestamp": _STAMP,
    "date": DAY,
    "time": CLOCK,
    "ip": rf"^{ADDRESS}$",
    "request": rf"^({METHODS}) ",
    "method": rf"^({METHODS})$",
    "url": PATH,
    "user_agent": "^Mozilla/",
    "session": r"(?i)^(s|sess|session|visit|case)[-_ ]?[0-9]",
}


def recognise(opening: Opening) -> Layout | None:
    options, lines = opening.options, opening.lines.head(SAMPLE_ROWS)
    if opening.frame or opening.header or options.format not in ("auto", "table"):
        return None
    layout = opening.table.layout
    if not isinstance(layout.shape, Delimited):
        return None
    separator, sniffed = layout.shape.separator, len(layout.shape.columns)
    if sniffed == 1 and lines.str.contains("::.*::[0-9]{9,10}$").all():
        separator, layout = "::", replace(layout, format="table with double colons")
    titles = (lines.str.count_matches(separator, literal=True) >= 2).arg_max() or 0
    width = max(sniffed, lines[titles].count(separator) + 1)
    shape = Delimited(separator, tuple(f"column {at + 1}" for at in range(width)), titles - 1)
    cells = TableTop(shape.rows(lines, None, first=True), layout).data
    if width < 2 or 10 * cells[DAMAGED].sum() > len(cells):
        return None
    names = _names(cells.select(shape.columns), lines, options, opening.name)
    if not names:
        return None
    shape = replace(shape, columns=tuple(names.get(name, name) for name in shape.columns))
    if "domain_userid" not in shape.columns:
        note = f"With no header, the columns were taken for: {', '.join(shape.columns)}."
        layout = replace(layout, notes=(note,))
    layout = replace(layout, shape=shape)
    numbered: dict[str, Any] = {
        option: None for option in COLUMN_OPTIONS if _number(options, option)
    }
    table = TableTop(shape.rows(lines, None, first=True), layout)
    recognise_named = saved.recognise if "pages" in shape.columns else event_tables.recognise
    return recognise_named(replace(opening, frame=table, options=replace(options, **numbered)))


def header_apart(sources: list[Source]) -> tuple[tuple[str, ...], list[Source]]:
    """Adobe's feeds have their header in a file of its own, among tables that explain codes."""
    hits = [s for s in sources if re.search(r"(hit_data|\b\d\d+-[^/]+)\.tsv(\.gz)?$", s.name)]
    headers = [source for source in sources if source.name.endswith("column_headers.tsv")]
    if not (hits and headers):
        return (), sources
    return name_columns(headers[0].read().decode(errors="replace").split("\t")), hits


def _number(options: Options, option: str) -> str | None:
    given = re.fullmatch(r"(?:column )?(\d+)", getattr(options, option) or "")
    return given and f"column {given[1]}"


def _names(cells: pl.DataFrame, lines: pl.Series, options: Options, name: str) -> dict[str, str]:
    """New names for the columns that play a role, if the rows are events."""
    if cells.width >= 131 and re.fullmatch(r"[0-9a-f-]{36}", cells[0, 6] or ""):
        return {cells.columns[at]: field for at, field in _SNOWPLOW.items()}
    names = {c: role for option, role in COLUMN_OPTIONS.items() if (c := _number(options, option))}
    for called, pattern in _TELLING.items():
        fitting = [c.name for c in cells if c.name not in names and _fits(c, pattern)]
        fitting.sort(key=lambda column: not _fits(cells[column], "^/"))  # a referrer is no path
        if fitting and called not in names.values():
            names[fitting[0]] = called
    if _holds_sessions(cells):
        first = "label" if cells.to_series().is_duplicated().any() else "id"
        return dict(zip(cells.columns, (first, "pages"), strict=True))
    if cells.width < 3 or not _starts_with_an_event(cells, names):
        return _untimed_names(cells, name)
    rest = [column for column in cells if column.name not in names]
    if len(rest) > 1 and _numbers_the_rows(rest[0]):
        del rest[0]
    found = set(names.values())
    if found & {"request", "method"}:
        statuses = [column.name for column in rest if _fits(column, "^[1-5][0-9]{2}$")]
        names |= dict.fromkeys(statuses[:1], "status")
    if rest and not found & {"ip", "session", "visitor"}:
        clicks = lines.str.contains(_YOOCHOOSE).all()
        names[rest.pop(0).name] = "session" if clicks else "visitor"
    if not found & {"url", "request", "page"}:
        # Beside an item there may be its category, or what was done with it.
        if not rest or any(other.n_unique() > rest[0].n_unique() for other in rest):
            raise UnknownFormatError(
                f"{name}: has no header, and its pages could be in "
                f"{' or '.join(c.name for c in rest[:6]) or 'no column'}; give it a header row, "
                "or the column's number with --page-column"
            )
        names[rest[0].name] = "page"
    return names


def _numbers_the_rows(column: pl.Series) -> bool:
    rises = column.cast(pl.Int64, strict=False).diff() == 1
    return _FEWEST_ROWS <= rises.sum() == len(column) - 1


def _holds_sessions(cells: pl.DataFrame) -> bool:
    """Whether each line is a word and then a whole session, the first line too."""
    if cells.width != 2 or not _fits(cells.to_series(), r"^[^\s/]+$"):
        return False
    found = saved.as_sequences(cells.to_series(1), sure=False)
    if not found or cells.to_series(1).has_nulls():
        return False
    pages = found[1].pages(cells.to_series(1))
    return pages[1:].explode().is_in(pages[0].to_list()).any()


def _untimed_names(cells: pl.DataFrame, name: str) -> dict[str, str]:
    """Lines of one length have an id first, if it rises before a word or stands before a path."""
    ids, last = cells.to_series(), cells.to_series(-1)
    numbers = ids.cast(pl.Int64, strict=False)
    words = last.str.contains(r"^[^0-9]\S*$").fill_null(False).all()
    rising = words and not numbers.has_nulls() and numbers.is_sorted()
    numbered = ids.str.contains("^[^/]*[0-9][^/]*$").fill_null(False).all()
    before_paths = last.str.contains(PATH).fill_null(False).all() and numbered
    called = numbered and _fits(ids, _TELLING["session"]) and not _fits(last, _TELLING["session"])
    if len(cells) < _FEWEST_ROWS or not (rising or before_paths or called):
        return {}
    counted = cells.width == 3 and _fits(cells.to_series(1), "^[0-9]+$")
    if ids.is_duplicated().any() and (cells.width == 2 or counted):
        return dict(zip(cells.columns, ["session", *["step"] * counted, "page"], strict=True))
    if not (rising or before_paths):
        return {}
    raise UnknownFormatError(
        f"{name}: has no header, and its first column looks like ids; give it a header row, "
        "or pass --format=sequences if those are pages"
    )


def _starts_with_an_event(cells: pl.DataFrame, names: dict[str, str]) -> bool:
    """It may also start with a header, with a program's message, or with a session of long ids."""
    times = [cells[column] for column, called in names.items() if called in ("timestamp", "time")]
    if not times or not _fits(times[0].head(1), f"{_STAMP}|{CLOCK}|{DAY}"):
        return False
    messages = not _fits(times[0], "^.{0,40}$") or any(_fits(column, _LEVEL) for column in cells)
    return not messages and not all(_fits(column, _STAMP) for column in cells[:, :3])


def _fits(column: pl.Series, pattern: str) -> bool:
    return int(column.str.contains(pattern).sum()) > 0.8 * len(column)
