"""A table with a whole session in one cell of each row, as `sessions read` saves it."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from dask_seqclust.files.chunks import MAX_LINE_BYTES, Chunk
from dask_seqclust.files.columns import matching
from dask_seqclust.files.spreadsheet import unguarded
from dask_seqclust.files.tables import DAMAGED, LINE, Delimited
from dask_seqclust.sessions.read.account import Ledger
from dask_seqclust.sessions.read.batches import SessionBatch
from dask_seqclust.sessions.read.distinct import per_distinct
from dask_seqclust.sessions.read.fields import columns
from dask_seqclust.sessions.read.fields.column_names import SAVED_NAMES
from dask_seqclust.sessions.read.fields.times import outside_period, parse_times
from dask_seqclust.sessions.read.formats.opening import Opening
from dask_seqclust.sessions.read.formats.sequences import Sequences
from dask_seqclust.sessions.read.layout import KEPT, Layout
from dask_seqclust.sessions.read.options import Options


def recognise(opening: Opening) -> Layout | None:
    table, options = opening.table, opening.options
    if not table.headed or not (pages := _pages_column(table.sample, options)):
        return None
    ids = id_columns(table.sample.columns, opening.name, replace(options, page_column=None))
    layout = table.laid_out(format=f"sessions ({table.layout.format})")
    return with_roles(layout, {"pages": (pages,), **ids})


def id_columns(names: Sequence[str], name: str, options: Options) -> columns.Roles:
    """R's row names and pandas' index stand under no name."""
    usual = {role: matching(usual, names) for role, usual in SAVED_NAMES.items()}
    usual["session"] += matching(["column 1"], names)
    roles: columns.Roles = {role: (found[0],) for role, found in usual.items() if found}
    return columns.with_given(roles, names, name, options)


def with_roles(layout: Layout, roles: columns.Roles) -> Layout:
    cutting = replace(layout.cutting, max_line=64 * MAX_LINE_BYTES)  # an overlong session is kept
    return replace(layout, ready=_read_saved, roles=roles, cutting=cutting)


def _read_saved(layout: Layout, options: Options, chunk: Chunk) -> tuple[SessionBatch, Ledger]:
    rows, ledger = layout.rows(chunk)
    if isinstance(layout.shape, Delimited):
        rows = rows.with_columns(unguarded(pl.col(pl.String)))
    if rows["pages"].dtype == pl.String:
        rows = rows.with_columns(per_distinct(rows["pages"], _split_cell))
    rows = ledger.reject(rows, "no list of pages", pl.col(DAMAGED))
    rows = rows.with_columns(pl.col("pages").list.drop_nulls())
    rows = ledger.drop(rows, "no page", pl.col("pages").list.len().fill_null(0) == 0)
    if "start" in rows.columns:
        start = parse_times(rows["start"], options.date_order == "day-first", options.timezone)
        rows = rows.with_columns(start=start["time"])
        rows = ledger.drop(rows, "outside the period", outside_period(pl.col("start"), options))
    if "duration" in rows.columns:
        rows = rows.with_columns(
            pl.col("duration").str.replace(",", ".").cast(pl.Float64, strict=False)
        )
    known = [*(role for role in layout.roles if role != "pages"), *(KEPT + k for k in layout.kept)]
    return SessionBatch.of_lists(rows["pages"], rows.select(LINE, *known)), ledger


def _split_cell(cells: pl.Series) -> pl.DataFrame:
    return Sequences.sniff(cells.drop_nulls()).pages(cells.fill_null("")).to_frame("pages")


def _pages_column(sample: pl.DataFrame, options: Options) -> str | None:
    """The column that holds whole sessions, if one does."""
    wanted = [options.page_column] if options.page_column else ["pages", "sequence", "journey"]
    has_page = options.page_column or columns.named_roles(sample.columns).keys() & {"page", "event"}
    for name in matching(wanted, sample.columns):
        cells = sample[name].drop_nulls()
        if cells.dtype != pl.String or cells.str.contains(r"""^\[(["'0-9].*)?\]$""").all():
            return name if len(cells) else None
        if not has_page and not cells.str.contains("^[0-9]+$").all():
            return name
    return None
