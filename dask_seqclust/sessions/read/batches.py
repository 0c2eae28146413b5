"""`SessionBatch`: the sessions of one task, and how batches join into `Sessions`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dask_seqclust.errors import InputError
from dask_seqclust.files.columns import listed
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.ragged import Ragged

OTHER_EVENTS = pl.List(pl.Struct({"name": pl.String, "after": pl.Int64}))


@dataclass(frozen=True)
class SessionBatch:
    """Session `i` is `coded[rows[i]]`, and row `i` of `table` where that has columns."""

    names: list[str]
    coded: Ragged
    rows: NDArray[np.int32]
    table: pl.DataFrame
    periods: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, pages: pl.Series, lengths: pl.Series, table: pl.DataFrame) -> "SessionBatch":
        """From all sessions' pages, end to end. Equal sessions are then held once."""
        names = pages.unique()
        codes = pages.cast(pl.Enum(names)).to_physical().to_numpy()
        coded = Ragged.from_lengths(codes, lengths.to_numpy())
        firsts, places = coded.distinct()
        return cls(names.to_list(), coded.take(firsts), places.astype(np.int32), table)

    @classmethod
    def of_lists(cls, pages: pl.Series, table: pl.DataFrame) -> "SessionBatch":
        return cls.of(pages.explode(), pages.list.len(), table)

    def sorted_by(self, *columns: str) -> "SessionBatch":
        order = self.table.select(pl.arg_sort_by(columns)).to_series().to_numpy()
        return replace(self, rows=self.rows[order], table=self.table[order])

    def sessions(self) -> Sessions:
        return Sessions.from_codes(self.names, self.coded, self.rows.astype(np.int64))

    def __sizeof__(self) -> int:
        held = self.coded.codes.nbytes + self.coded.offsets.nbytes + self.rows.nbytes
        return held + int(self.table.estimated_size()) + 80 * len(self.names)


def join_batches(batches: Sequence[SessionBatch]) -> SessionBatch:
    names: list[str] = []
    codes, rows, rows_before = [], [], 0
    for batch in batches:
        codes.append(batch.coded.codes + len(names))
        rows.append(batch.rows + rows_before)
        names += batch.names
        rows_before += len(batch.coded)
    lengths = np.concatenate([batch.coded.lengths for batch in batches])
    coded = Ragged.from_lengths(np.concatenate(codes), lengths)
    table = pl.concat([batch.table for batch in batches], how="diagonal_relaxed")
    periods = max((batch.periods for batch in batches), key=len)
    if other := next((b.periods for b in batches if b.periods != periods[: len(b.periods)]), None):
        raise InputError(
            f"the inputs have different periods ({listed(periods)} against {listed(other)}); "
            "join them in one table, or read them apart"
        )
    return SessionBatch(names, coded, np.concatenate(rows), table, periods)
