"""Decides which sessions are compared, and by which of their pages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.occurrences import Flags
from dask_seqclust.sessions.prepare.goals import Goal, before_funnels, cut
from dask_seqclust.sessions.prepare.veil import Veil
from dask_seqclust.sessions.ragged import Floats, Indices
from dask_seqclust.sessions.read.options import MAX_SESSION_PAGES
from dask_seqclust.sessions.read.selection import column_named, known_column

REASONS = ("outlier", "single-page", "too-short", "too-long", "in-funnel")
OUTLIER, SINGLE_PAGE, TOO_SHORT, TOO_LONG, IN_FUNNEL = range(len(REASONS))
# A compared session that joins no cluster is an outlier, so the two share a code.
COMPARED = OUTLIER


@dataclass(frozen=True, eq=False)
class Screening:
    """The arrays have an entry for each session.

    Attributes
    ----------
    read, sessions
        Whole: as they were read, and as they may be shown.
    lengths
        How many pages came before any funnel. Those are what is compared.
    reasons
        Positions in `REASONS`.
    """

    read: Sessions
    sessions: Sessions
    goals: tuple[Goal, ...]
    lengths: Indices
    reasons: NDArray[np.int8]
    given_weights: Floats | None

    @cached_property
    def is_compared(self) -> Flags:
        return np.equal(self.reasons, COMPARED)

    @cached_property
    def compared(self) -> Sessions:
        return self.journeys(self.sessions)

    def journeys(self, named: Sessions) -> Sessions:
        """The compared part of the same sessions, under whichever names of their pages."""
        bare = replace(named, facts=None, row_index=None).select(self.is_compared)
        return cut(bare, self.lengths[self.is_compared])

    @cached_property
    def weights(self) -> Floats:
        return np.ones(len(self.read)) if self.given_weights is None else self.given_weights

    @cached_property
    def compared_weights(self) -> Floats:
        return self.weights_of(self.compared)

    def weights_of(self, journeys: Sessions) -> Floats:
        """The weight of each distinct one of some `journeys`."""
        if self.given_weights is None:
            return journeys.weights.astype(np.float64)
        weights = self.given_weights[self.is_compared]
        order = np.argsort(weights)  # so that the sums do not depend on the order of the input
        return np.bincount(journeys.rows[order], weights[order]).astype(np.float64)

    @cached_property
    def set_aside(self) -> dict[str, int]:
        counts = np.bincount(self.reasons, minlength=len(REASONS)).tolist()
        possible = slice(SINGLE_PAGE, None if self.goals else IN_FUNNEL)
        return dict(zip(REASONS[possible], counts[possible], strict=True))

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


def screen(
    sessions: Sessions,
    keep_single_page: bool,
    goals: Sequence[Goal] = (),
    veil: Veil | None = None,
    weight_column: str | None = None,
) -> Screening:
    """Set aside what the reader marked, and what is empty, overlong or never leaves one page.

    What follows a funnel's start has no say in that, or those who convert would be favoured.
    """
    whole, lengths = sessions.distinct.lengths[sessions.rows], before_funnels(sessions, goals)
    reasons = np.full(len(sessions), COMPARED, np.int8)
    if not keep_single_page:
        journeys = cut(sessions, lengths)
        reasons[journeys.distinct.on_one_page[journeys.rows]] = SINGLE_PAGE
    reasons[lengths == 0] = IN_FUNNEL
    reasons[whole == 0] = TOO_SHORT
    reasons[whole > MAX_SESSION_PAGES] = TOO_LONG
    if (marked := known_column(sessions, "reason")) is not None:
        for reason in (TOO_SHORT, TOO_LONG):
            reasons[marked.cast(pl.String).eq_missing(REASONS[reason]).to_numpy()] = reason
    weights = None if weight_column is None else _weights(sessions, weight_column)
    shown = veil.over(sessions) if veil else sessions
    return Screening(sessions, shown, tuple(goals), lengths, reasons, weights)


def _weights(sessions: Sessions, column: str) -> Floats:
    texts = column_named(sessions, column).cast(pl.String).str.strip_chars()
    if not texts.str.contains(r"\.|^[1-9][0-9]{0,2},[0-9]{3}$").any() or (
        texts.str.contains("^0,|,([0-9]{1,2}|[0-9]{4,})$").any()
    ):
        texts = texts.str.replace(",", ".")  # a decimal comma, where it cannot mark thousands
    weights = texts.cast(pl.Float64, strict=False).fill_null(np.nan).to_numpy()
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        at, ids = int(bad[0]), known_column(sessions, "session")
        named = "" if ids is None or ids[at] == at else f' (id "{ids[at]}")'
        value = f'"{texts[at]}"' if texts[at] else "missing"
        raise InputError(
            f'row {at + 1:,}{named}: its weight in "{column}" is {value}; '
            "give every row a plain number from 0, or leave the row out"
        )
    return weights
