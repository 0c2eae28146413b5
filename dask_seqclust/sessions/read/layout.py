"""`Layout`: how one input's chunks become rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import polars as pl

from dask_seqclust.files.chunks import Chunk, Cutting
from dask_seqclust.files.sources import Source
from dask_seqclust.files.tables import FILLER, LINE, frame_rows, unfolded
from dask_seqclust.sessions.read.account import NO_REQUEST, Ledger
from dask_seqclust.sessions.read.batches import SessionBatch, join_batches
from dask_seqclust.sessions.read.fields.identity import somebody
from dask_seqclust.sessions.read.fields.ordering import step_key
from dask_seqclust.sessions.read.fields.time_pieces import TIME_ROLES
from dask_seqclust.sessions.read.fields.times import code
from dask_seqclust.sessions.read.fields.vendors import Vendor
from dask_seqclust.sessions.read.options import Options

KEPT = "kept:"  # before the names of the columns that the user asked for, to keep them apart
SKIPPED = "\0skipped"


class Shape(Protocol):
    def rows(self, lines: pl.Series, names: Sequence[str] | None, first: bool) -> pl.DataFrame: ...


@dataclass(frozen=True)
class Layout:
    """A row is an event, unless `ready` is there to read sessions from the rows."""

    name: str
    format: str
    shape: Shape | None = None  # None where chunks are frames
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    cutting: Cutting = field(default_factory=Cutting)
    fields: Sequence[str] = ()  # all that the input has
    kept: Mapping[str, str] = field(default_factory=dict)  # as asked for -> as in the input
    derived: tuple[str, ...] = ()  # asked for, and to be worked out from a role
    skipped: Mapping[str, str] = field(default_factory=dict)  # column -> what marks no visit
    zeroed: tuple[str, ...] = ()  # the columns of ids in which 0 is nobody
    load: Callable[[Source], Iterator[Any]] | None = None  # the records of a document
    within: str | None = None  # the column that lists each row's events
    ready: Callable[["Layout", Options, Chunk], tuple[Any, Ledger]] | None = None
    join: Callable[[Sequence[Any]], SessionBatch] = join_batches  # of what `ready` gives
    steps: tuple[str, ...] = ()  # the columns of a session's pages, in turn
    states: bool = False  # a study's sample, and no web sessions
    grouped: bool = False  # saved by `sessions read`, so grouped and masked
    log: bool = False  # a server's own lines, with its messages among them
    records: bool = False  # JSON, whose fields differ from row to row
    timezone: str | None = None  # where the format fixes it
    vendor: Vendor | None = None
    serial_days: bool = False
    has_page_views: bool = False
    notes: tuple[str, ...] = ()

    @property
    def by_address(self) -> bool:
        """Whether a visitor is an address and an agent, rather than an id of the table's own."""
        roles = self.roles.keys()
        return not roles & {"visitor", "user"} and bool(roles & {"client", "forwarded"})

    @property
    def served(self) -> bool:
        """Whether a server wrote the rows."""
        return self.by_address or bool(self.roles.keys() & {"status", "method", "request"})

    @property
    def timed(self) -> bool:
        return bool(self.roles.keys() & {*TIME_ROLES, "start"})

    @property
    def columns(self) -> list[str]:
        named = [name for names in self.roles.values() for name in names]
        return list(dict.fromkeys([*named, *self.steps, *self.skipped, *self.kept.values()]))

    @property
    def outer_columns(self) -> list[str]:
        """The `columns` as the input has them, before the list `within` its rows is unfolded."""
        if self.within is None:
            return self.columns
        return [self.within, *(c for c in self.columns if not c.startswith(f"{self.within}."))]

    def rows(self, chunk: Chunk) -> tuple[pl.DataFrame, Ledger]:
        """A chunk's rows of data, with a column for each role."""
        if self.shape is None:
            rows = frame_rows(chunk.data, self.outer_columns)
            count = len(rows)
        else:
            lines = self.cutting.lines(chunk.heading + chunk.data, self.name)
            above = chunk.heading.count(b"\n")
            rows = self.shape.rows(lines, self.outer_columns, first=chunk.offset == 0)
            rows, count = rows.slice(above).with_columns(pl.col(LINE) - above), len(lines) - above
        if self.within:
            rows = unfolded(rows, self.within, self.columns)
        read = set(self.columns)
        filled = frozenset(name for name in read if rows[name].count())
        rows = rows.select(*(name for name in rows.columns if name not in read), **self.values())
        ledger = Ledger(self.name, chunk.offset, count, len(rows), filled)
        return ledger.drop(rows, NO_REQUEST, pl.col(FILLER)), ledger

    def values(self) -> dict[str, pl.Expr]:
        """Each role, kept column and mark, from the input's columns."""
        values = {role: self._value(role) for role in self.roles}
        values |= {KEPT + asked: pl.col(name) for asked, name in self.kept.items()}
        if self.steps:
            values["steps"] = pl.struct(self.steps)
        if marks := [code(pl.col(c)).str.contains(f"^({m})$") for c, m in self.skipped.items()]:
            values[SKIPPED] = pl.any_horizontal(marks)
        return values

    def _value(self, role: str) -> pl.Expr:
        *others, last = columns = [pl.col(name) for name in self.roles[role]]
        if role == "step":
            return step_key(columns)
        if role in ("kind", "period", "month", "begin", "end", "length"):
            return code(pl.coalesce(columns))
        if self.ready or role not in ("visitor", "user", "session"):
            return pl.coalesce(*(column.replace("-", None) for column in others), last)
        if self.vendor and role in self.vendor.joined:
            known = pl.any_horizontal(column != "0" for column in columns[:2])
            return pl.when(known).then(pl.concat_str(columns, separator=":"))
        return pl.coalesce(somebody(pl.col(name), name in self.zeroed) for name in self.roles[role])

    def facts(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The roles and kept columns of some `rows`. Their lines keep the count, if none is."""
        kept = pl.col(KEPT + name for name in self.kept)
        if self.states:  # as R writes a missing covariate
            kept = kept.replace("NA", None)
        return rows.select(LINE, *self.roles, kept)
