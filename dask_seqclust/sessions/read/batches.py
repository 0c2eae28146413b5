"""`SessionBatch`: the sessions of one task, and how batches join into `Sessions`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.ragged import Ragged


@dataclass(frozen=True)
class SessionBatch:
    """Session `i` is `coded[rows[i]]`, and row `i` of `table` where that has columns."""

    names: list[str]
    coded: Ragged
    rows: NDArray[np.int32]
    table: pl.DataFrame

    @classmethod
    def of(cls, pages: pl.Series, lengths: pl.Series, table: pl.DataFrame) -> "SessionBatch":
        """From all sessions' pages, end to end. Equal sessions are then held once."""
        names = pages.unique()
        codes = pages.cast(pl.Enum(names)).to_physical().to_numpy()
        coded = Ragged.from_lengths(codes, lengths.to_numpy())
        firsts, places = coded.distinct()
        return cls(names.to_list(), coded.take(firsts), places.astype(np.int32), table)

    def __sizeof__(self) -> int:
        held = self.coded.codes.nbytes + self.coded.offsets.nbytes + self.rows.nbytes
        return held + int(self.table.estimated_size()) + 80 * len(self.names)


def join_batches(batches: Sequence[SessionBatch]) -> Sessions:
    codes, rows, names_before, rows_before = [], [], 0, 0
    for batch in batches:
        codes.append(batch.coded.codes + names_before)
        rows.append(batch.rows + rows_before)
        names_before += len(batch.names)
        rows_before += len(batch.coded)
    lengths = np.concatenate([batch.coded.lengths for batch in batches])
    sessions = Sessions.from_codes(
        list(chain.from_iterable(batch.names for batch in batches)),
        Ragged.from_lengths(np.concatenate(codes), lengths),
        np.concatenate(rows),
    )
    table = pl.concat([batch.table for batch in batches], how="diagonal_relaxed")
    return replace(sessions, facts=table)
