"""Where every session went: to a cluster, among the outliers, or aside for a reason."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dask_seqclust.sessions.cluster.labelling import Labelling
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.ragged import Indices
from dask_seqclust.sessions.read.options import MAX_SESSION_PAGES

REASONS = ("outlier", "single-page", "too-short", "too-long")
OUTLIER, SINGLE_PAGE, TOO_SHORT, TOO_LONG = range(len(REASONS))
# A compared session that joins no cluster is an outlier, so the two share a code.
COMPARED = OUTLIER


@dataclass(frozen=True, eq=False)
class Screening:
    """Which sessions are compared. `reasons` has, for each session, a position in `REASONS`."""

    sessions: Sessions
    reasons: NDArray[np.int8]

    @cached_property
    def compared(self) -> Sessions:
        return replace(self.sessions, facts=None, row_index=None).select(self.reasons == COMPARED)

    @cached_property
    def set_aside(self) -> dict[str, int]:
        counts = np.bincount(self.reasons, minlength=len(REASONS)).tolist()
        return dict(zip(REASONS[SINGLE_PAGE:], counts[SINGLE_PAGE:], strict=True))

    def describe_set_aside(self) -> str:
        return ", ".join(f"{count:,} {why}" for why, count in self.set_aside.items() if count)

    def single_pages(self) -> pl.DataFrame:
        """The single-page sessions by page, commonest first."""
        sessions = self.sessions
        starts = sessions.distinct.offsets[sessions.rows[self.reasons == SINGLE_PAGE]]
        counts = np.bincount(sessions.distinct.codes[starts])
        codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        pages = pl.Series([sessions.pages[code] for code in codes.tolist()], dtype=pl.String)
        return pl.DataFrame({"page": pages, "sessions": counts[codes]})


def screen(sessions: Sessions, keep_single_page: bool) -> Screening:
    """Set aside what the reader marked, and what is empty, overlong or never leaves one page."""
    by_row = np.full(len(sessions.distinct), COMPARED, np.int8)
    if not keep_single_page:
        by_row[sessions.distinct.on_one_page] = SINGLE_PAGE
    by_row[sessions.distinct.lengths == 0] = TOO_SHORT
    by_row[sessions.distinct.lengths > MAX_SESSION_PAGES] = TOO_LONG
    reasons = by_row[sessions.rows]
    if (marked := known_column(sessions, "reason")) is not None:
        for reason in (TOO_SHORT, TOO_LONG):
            reasons[marked.cast(pl.String).eq_missing(REASONS[reason]).to_numpy()] = reason
    return Screening(sessions, reasons)


def known_column(sessions: Sessions, name: str) -> pl.Series | None:
    """A column of the sessions' table, unless it is absent or holds nothing."""
    column = None if sessions.facts is None else sessions.facts.get_column(name, default=None)
    return None if column is None or column.null_count() == len(column) else column


@dataclass(frozen=True, eq=False)
class Placement:
    """The compared sessions' clusters."""

    screening: Screening
    k: int
    labelling: Labelling

    @property
    def sessions(self) -> Sessions:
        return self.screening.sessions

    @cached_property
    def labels(self) -> Indices:
        """The cluster of every session read, or -1."""
        return self._for_every_session(self.labelling.labels, -1)

    @property
    def loss(self) -> float:
        return float((self.labelling.distances * self.screening.compared.weights).sum())

    def table(self) -> pl.DataFrame:
        """A row for every session read, in their order."""
        reasons = pl.Series(REASONS).gather(self.screening.reasons)
        ids = known_column(self.sessions, "session")
        known = (known_column(self.sessions, name) for name in ("visitor", "start"))
        distances = self._for_every_session(self.labelling.distances, np.nan)
        return pl.DataFrame(
            {
                "session": np.arange(len(self.labels)) if ids is None else ids,
                "cluster": self.labels,
                "distance": pl.Series(distances, nan_to_null=True),
                "reason": pl.select(pl.when(pl.Series(self.labels < 0)).then(reasons)).to_series(),
                **{column.name: column for column in known if column is not None},
            }
        )

    def _for_every_session(self, by_row: NDArray[Any], aside: float) -> NDArray[Any]:
        values = np.full(len(self.sessions), aside, by_row.dtype)
        values[self.screening.reasons == COMPARED] = by_row[self.screening.compared.rows]
        return values
