"""`Sessions`: many sessions, each distinct one held once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from itertools import chain, count
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.ragged import Indices, Ragged

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

MISSING_STATE = "missing"
SessionsLike = Iterable[Iterable[Any]]


@dataclass(frozen=True, eq=False, repr=False)
class Sessions(Sequence[list[str]]):
    """A sequence of sessions, each a list of pages.

    Attributes
    ----------
    pages
        The page names, sorted. A page's code is its position here.
    distinct
        The distinct sessions, by length and then by pages, whatever the order of the input.
    rows
        For each session, its position in `distinct`.
    table
        A pandas frame with a row for each session: `session`, `visitor`, `start`, `duration`,
        `reason` (why it is not to be clustered) and the input columns that were asked for. Where
        events that are no page views were dropped, `events` lists each session's by `name`,
        with the number of pages that it first came `after`.
    periods
        For sequences of states, the label of each position. None for web sessions.
    reading
        What was read and dropped, as plain JSON values.
    rules
        The rules of reading and grouping as they were learned, as plain JSON values.
    """

    pages: tuple[str, ...]
    distinct: Ragged
    rows: Indices
    facts: "pl.DataFrame | None" = None  # `table`, as the package works on it
    reading: Mapping[str, Any] = field(default_factory=dict)
    rules: Mapping[str, Any] = field(default_factory=dict)
    row_index: "pd.Index[Any] | None" = None  # of the Series that the sessions came in
    periods: tuple[str, ...] | None = None

    @classmethod
    def from_codes(cls, names: Sequence[str], coded: Ragged, rows: Indices) -> "Sessions":
        """Session `i` is `coded[rows[i]]`. `names` and `coded` may repeat, in any order."""
        pages = sorted(set(names))
        code_of = {page: code for code, page in enumerate(pages)}
        recode = np.array([code_of[name] for name in names], np.int32)
        coded = Ragged(recode[coded.codes], coded.offsets)
        firsts, places = coded.distinct()
        return cls(tuple(pages), coded.take(firsts), places[rows])

    @property
    def table(self) -> "pd.DataFrame | None":
        return None if self.facts is None else self.indexed(self.facts)

    def indexed(self, rows: "pl.DataFrame") -> "pd.DataFrame":
        """A row for each session, under the index that the sessions came with."""
        frame = rows.to_pandas()
        return frame if self.row_index is None else frame.set_axis(self.row_index)

    @property
    def weights(self) -> Indices:
        """How often each distinct session occurs."""
        return np.bincount(self.rows, minlength=len(self.distinct))

    @property
    def firsts(self) -> Indices:
        """Where each distinct session first occurs."""
        firsts = np.full(len(self.distinct), len(self))
        np.minimum.at(firsts, self.rows, np.arange(len(self)))
        return firsts

    def journey(self, row: int) -> list[str]:
        """The pages of a distinct session."""
        return [self.pages[code] for code in self.distinct[row].tolist()]

    def page_lists(self) -> "pl.Series":
        """The pages of each session, as a column of lists."""
        import polars as pl

        pages = pl.Series(self.pages, dtype=pl.String).gather(self.distinct.codes)
        journey = np.repeat(np.arange(len(self.distinct)), self.distinct.lengths)
        lists = pl.DataFrame({"journey": journey, "pages": pages}).set_sorted("journey")
        lists = lists.group_by("journey", maintain_order=True).agg("pages")
        # An empty session is the shortest, so it comes first.
        empty = pl.Series("pages", [[]] * (len(self.distinct) - len(lists)), pl.List(pl.String))
        return empty.append(lists["pages"]).gather(self.rows)

    def select(self, which: NDArray[Any]) -> "Sessions":
        """The sessions at the given positions, or where the given mask is true."""
        positions = np.arange(len(self))[which]
        rows = self.rows[positions]
        used = np.bincount(rows, minlength=len(self.distinct)) > 0
        return replace(
            self,
            distinct=self.distinct.take(np.flatnonzero(used)),
            rows=(np.cumsum(used) - 1)[rows],
            facts=None if self.facts is None else self.facts[positions],
            row_index=None if self.row_index is None else self.row_index[positions],
        )

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.journey, self.rows.tolist())

    @overload
    def __getitem__(self, at: int) -> list[str]: ...
    @overload
    def __getitem__(self, at: slice) -> "Sessions": ...
    def __getitem__(self, at: int | slice) -> "list[str] | Sessions":
        if isinstance(at, int | np.integer):
            return self.journey(self.rows[at])
        return self.select(np.arange(len(self))[at])

    def __repr__(self) -> str:
        return (
            f"<{len(self):,} sessions, {len(self.distinct):,} distinct, {len(self.pages):,} pages>"
        )

    def _repr_html_(self) -> str:
        weights = self.weights
        commonest = "".join(
            f"<tr><td>{weights[row]:,}</td>"
            f"<td>{escape(' → '.join(self.journey(row))[:200])}</td></tr>"
            for row in np.argsort(-weights, kind="stable")[:10]
        )
        return (
            f"<table><caption>{repr(self)[1:-1]}</caption>"
            f"<tr><th>sessions</th><th>pages</th></tr>{commonest}</table>"
        )


def as_sessions(sessions: SessionsLike) -> Sessions:
    """`Sessions` from any lists of pages. A page is known by its text, so 7 and "7" are one."""
    if isinstance(sessions, Sessions):
        return sessions
    if hasattr(sessions, "columns"):
        raise InputError("got a table, not lists of pages; pass it through read_sessions first")
    listed = sessions if isinstance(sessions, list) else list(sessions)
    if any(issubclass(kind, str | bytes) for kind in set(map(type, listed))):
        raise InputError("a session is a list of pages, not a string; split it, or read_sessions")
    seen: dict[tuple[Any, ...], int] = {}
    try:
        rows = [seen.setdefault(pages, len(seen)) for pages in map(tuple, listed)]
    except TypeError as error:
        raise InputError(f"a session is a list of pages, each text or a number ({error})") from None
    code_of: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(code_of.__getitem__, chain.from_iterable(seen)), np.int32)
    coded = Ragged.from_lengths(codes, list(map(len, seen)))
    found = Sessions.from_codes(list(map(str, code_of)), coded, np.array(rows, np.int64))
    return replace(found, row_index=sessions.index if hasattr(sessions, "iloc") else None)  # type: ignore[attr-defined]
