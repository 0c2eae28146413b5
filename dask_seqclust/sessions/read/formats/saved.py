"""A table with a whole session in one cell of each row, as `sessions read` saves it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.chunks import MAX_LINE_BYTES, Chunk
from dask_seqclust.files.columns import listed, matching
from dask_seqclust.files.spreadsheet import unguarded
from dask_seqclust.files.tables import DAMAGED, Delimited
from dask_seqclust.sessions.read.account import Ledger
from dask_seqclust.sessions.read.batches import OTHER_EVENTS, SessionBatch
from dask_seqclust.sessions.read.distinct import per_distinct
from dask_seqclust.sessions.read.fields import columns
from dask_seqclust.sessions.read.fields.column_names import NAMES, SESSION_CELLS
from dask_seqclust.sessions.read.fields.times import outside_period, parse_times
from dask_seqclust.sessions.read.formats.opening import Opening
from dask_seqclust.sessions.read.formats.sequences import Sequences
from dask_seqclust.sessions.read.layout import Layout
from dask_seqclust.sessions.read.options import Options

_LIST = r"""^\[(["'0-9].*)?\]$"""
_Cells = tuple[str, Sequences]


def recognise(opening: Opening) -> Layout | None:
    table, options = opening.table, opening.options
    if not table.headed:
        return None
    names = table.sample.columns
    roles = columns.id_columns(names, opening.name, options)
    if not (found := _cells(table.sample, roles, options.page_column)):
        return None
    if len(found) > 1:
        raise InputError(
            f"{opening.name}: the sessions could be in any of {listed([*dict(found)])}; "
            "choose with --page-column"
        )
    [(pages, cells)] = found
    roles = {"pages": (pages,), **roles}
    ours = is_ours(names)
    for role in ("start", "duration", *(("events", "periods") if ours else ())):
        if called := matching([role], names):
            roles[role] = (called[0],)
    return table.laid_out(
        format=f"sessions ({table.layout.format})",
        ready=partial(_read_cells, cells),
        roles=roles,
        states="periods" in roles or cells.of_states,
        grouped=ours,
        # An overlong session is kept.
        cutting=replace(table.layout.cutting, max_line=64 * MAX_LINE_BYTES),
    )


def is_ours(names: Sequence[str]) -> bool:
    return {"session", "visitor", "start", "pages"}.issubset(names)


def _cells(sample: pl.DataFrame, ids: columns.Roles, given: str | None) -> list[_Cells]:
    """The columns that hold whole sessions, and how their cells are split."""
    named = columns.named_roles(sample.columns)
    called = matching([given] if given else SESSION_CELLS, sample.columns)
    for name in called:
        cells = sample[name].drop_nulls()
        if len(cells) and (cells.dtype != pl.String or cells.str.contains(_LIST).all()):
            return [(name, Sequences("json"))]
    pages = [given] if given else matching([*NAMES["page"], *NAMES["activity"]], sample.columns)
    sure = [] if pages or "event" in named else called
    taken = {role: (name,) for role, name in named.items() if role != "step"}
    unnamed = columns.spare_columns(sample.columns, taken)
    likely = (
        called
        if given
        else [*called, *(pages if named.keys() & {"page", "event"} else [*pages, *unnamed])]
    )
    # A page may be named like "Shop > Tea". But then its session or visitor has more rows.
    owners = [
        named.get("session"),
        *ids.get("session", ()),
        "time" in named and named.get("visitor"),
    ]
    owner = next(filter(None, owners), None)
    if owner and sample[owner].drop_nulls().is_duplicated().sum() > 0.2 * len(sample):
        likely = [name for name in likely if _goes_back(sample[name])]
    if found := next(filter(None, (as_sequences(sample[name], sure=True) for name in sure)), None):
        return [found]
    shown = (as_sequences(sample[name], sure=False) for name in dict.fromkeys(likely))
    return list(filter(None, shown))


def _goes_back(column: pl.Series) -> bool:
    """A journey between arrows often comes to a page again, which a trail of headings does not."""
    if column.dtype != pl.String:
        return False
    pages = Sequences("arrows").pages(column.drop_nulls())
    return 5 * int((pages.list.n_unique() < pages.list.len()).sum()) > len(pages)


def as_sequences(column: pl.Series, sure: bool) -> _Cells | None:
    """Unless its name makes that `sure`, the cells must show that a column holds sequences."""
    cells = column.drop_nulls()
    if cells.dtype != pl.String or cells.str.contains(r"^[0-9.]+$|^[0-9]{4}-[0-9]{2}\b").all():
        return None
    shape = Sequences.sniff(cells)
    if sure and cells.str.contains(r"^\w+(/\w+)*$").all() and cells.str.contains("/.*/").any():
        shape = shape if shape.of_states else Sequences("/")
    pages = shape.pages(cells)
    lengths = pages.list.len()
    # The name of one page or event may have a dash or a few spaces in it.
    wordy = shape.separator == "spaces" and not cells.str.contains(r"^/\S* /").any()
    several = 3 * (lengths > 1).sum() > len(cells) and (lengths > (7 if wordy else 2)).any()
    recurring = 4 * pages.explode().n_unique() <= 3 * lengths.sum()
    marked = shape.separator in ("arrows", "spells", "json")
    return (column.name, shape) if sure or marked or (several and recurring) else None


def _read_cells(
    cells: Sequences, layout: Layout, options: Options, chunk: Chunk
) -> tuple[SessionBatch, Ledger]:
    rows, ledger = layout.rows(chunk)
    if isinstance(layout.shape, Delimited):
        rows = rows.with_columns(unguarded(pl.col(pl.String)))
    rows = rows.with_columns(pages=_listed(rows["pages"], cells).list.drop_nulls())
    rows = ledger.reject(rows, "no list of pages", pl.col(DAMAGED))
    rows = ledger.drop(rows, "no page", pl.col("pages").list.len().fill_null(0) == 0)
    if "start" in rows:
        start = parse_times(rows["start"], options.date_order == "day-first", options.timezone)
        rows = rows.with_columns(start=start["time"])
        rows = ledger.drop(rows, "outside the period", outside_period(pl.col("start"), options))
    if "duration" in rows:
        seconds = pl.col("duration").str.replace(",", ".").cast(pl.Float64, strict=False)
        rows = rows.with_columns(seconds)
    if "events" in rows:
        as_text = pl.List(pl.Struct({"name": pl.String, "after": pl.String}))
        events = pl.col("events").cast(pl.String).fill_null("[]").str.json_decode(as_text)
        rows = rows.with_columns(events.cast(OTHER_EVENTS))
    facts = layout.facts(rows).drop("pages", "periods", strict=False)
    batch = SessionBatch.of_lists(rows["pages"], facts)
    if "periods" in rows and len(labels := rows["periods"].drop_nulls()):
        batch = replace(batch, periods=tuple(_listed(labels, Sequences("json"))[0]))
    return batch, ledger


def _listed(column: pl.Series, cells: Sequences) -> pl.Series:
    if column.dtype != pl.String:
        return column
    split = per_distinct(column, lambda texts: cells.pages(texts.fill_null("")).to_frame("list"))
    return split.to_series()
