"""The clusters against what else is known: a goal page, a column of the input, and time."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.describe.placement import COMPARED, Placement, known_column
from dask_seqclust.sessions.ragged import Floats, Indices
from dask_seqclust.sessions.read.pages.naming import page_names

Z_95 = 1.959964
LISTED_VALUES = 8
NOT_SET, OTHER = "(not set)", "(other)"
# A timeline has up to so many periods, and fewer if their shares would rest on too few sessions.
FEW_PERIODS, MOST_PERIODS, PERIOD_SESSIONS = 24, 72, 20
PERIODS = {
    "minute": ("1m", timedelta(minutes=1)),
    "10 minutes": ("10m", timedelta(minutes=10)),
    "hour": ("1h", timedelta(hours=1)),
    "day": ("1d", timedelta(days=1)),
    "week": ("1w", timedelta(weeks=1)),
    "month": ("1mo", timedelta(days=30)),
    "year": ("1y", timedelta(days=365)),
}

# Both are matched in lower case, a column's name also without its punctuation.
_PERSON = "user|visitor|client|customer|person|session"
_PERSONAL_NAME = re.compile(
    rf".*({_PERSON}|member|account|login|device|distinct|anonymous|pseudo|cookie|amplitude)"
    r"(id|uuid|key|no|number)"
    rf"|({_PERSON})(name)?|[ucv]id|(c|client|remote|user)?(ip|addr)(address)?|.*email(address)?"
)
_PERSONAL_VALUE = (
    r"(^|[^\d./]|//)\d{1,3}(\.\d{1,3}){3}($|[^\d.])|[\da-f]*::[\da-f]|([\da-f]{1,4}:){7}"
    r"|[^\s@](@|%40)[\w-]+\.\w|[\da-f]{8}-[\da-f]{4}-|[\da-f]{24}"
)


class Rate(NamedTuple):
    """Sessions that reached the goal, with Wilson's 95% interval."""

    reached: int
    sessions: int
    rate: float
    low: float
    high: float

    @classmethod
    def of(cls, reached: int, sessions: int) -> "Rate":
        if not sessions:
            return cls(0, 0, 0.0, 0.0, 1.0)
        centre = (reached + Z_95**2 / 2) / (sessions + Z_95**2)
        spread = reached * (sessions - reached) / sessions + Z_95**2 / 4
        half = Z_95 * math.sqrt(spread) / (sessions + Z_95**2)
        low, high = max(centre - half, 0.0), min(centre + half, 1.0)
        return cls(reached, sessions, reached / sessions, low, high)


@dataclass(frozen=True)
class Goal:
    """`overall` covers every session read. `clusters` ends with the outliers' rate."""

    page: str
    overall: Rate
    clusters: tuple[Rate, ...]


@dataclass(frozen=True, eq=False)
class MakeUp:
    """Compared sessions by value: a row for each cluster, and last one for the outliers."""

    column: str
    values: tuple[str, ...]
    counts: Indices

    @property
    def shares(self) -> Floats:
        return _row_shares(self.counts)

    @property
    def overall(self) -> Floats:
        return _row_shares(self.counts.sum(axis=0))


@dataclass(frozen=True, eq=False)
class Timeline:
    """Compared sessions by period: a row for each cluster, and last one for the outliers."""

    period: str
    starts: tuple[datetime, ...]
    counts: Indices

    @property
    def shares(self) -> Floats:
        return _row_shares(self.counts.T).T


def find_goal(typed: str, pages: Sequence[str], rules: Mapping[str, Any]) -> str:
    """The page as it was typed, or else as the rules of reading name it."""
    if (page := str(typed)) in pages or (page := page_names([page], rules)[0]) in pages:
        return page
    from rapidfuzz import fuzz, process

    nearest = process.extract(page, sorted(set(pages)), scorer=fuzz.ratio, processor=str.lower)
    hint = ", ".join(repr(found[0]) for found in nearest[:3])
    raise InputError(f"no session has the goal page {page!r}; the nearest names are {hint}")


def measure_goal(placement: Placement, page: str) -> Goal:
    sessions, distinct = placement.sessions, placement.sessions.distinct
    reaches = np.zeros(len(distinct), np.bool_)
    if page in sessions.pages:
        visits = np.flatnonzero(distinct.codes == sessions.pages.index(page))
        reaches[np.searchsorted(distinct.offsets, visits, side="right") - 1] = True
    reached_goal = reaches[sessions.rows]
    compared = placement.screening.reasons == COMPARED
    counts = _cross(placement.labels[compared], placement.k, reached_goal[compared], 2)
    rates = (Rate.of(reached, missed + reached) for missed, reached in counts.tolist())
    return Goal(page, Rate.of(int(reached_goal.sum()), len(sessions)), tuple(rates))


def showable_values(sessions: Sessions, column: str) -> pl.Series:
    """Each session's value of `column`, as an enum of the commonest that point to no one person."""
    if sessions.facts is None or column not in sessions.facts.columns:
        raise InputError(
            f"the sessions have no column {column!r} to break the clusters down by; "
            "it must be a column of the input, kept with read_sessions(keep_columns=...)"
        )
    value = pl.col("value")
    visitors = known_column(sessions, "visitor")
    frame = pl.DataFrame(
        {
            "value": sessions.facts[column].cast(pl.String).replace("", None),
            "visitor": np.arange(len(sessions)) if visitors is None else visitors,
        }
    )
    values = (
        frame.drop_nulls("value")
        .group_by("value")
        .agg(pl.len(), shared=pl.col("visitor").ne_missing(pl.col("visitor").first()).any())
    )
    showable = values.filter("shared", ~value.str.to_lowercase().str.contains(_PERSONAL_VALUE))
    named_so = _PERSONAL_NAME.fullmatch(re.sub(r"[\W_]", "", column.lower()))
    if named_so or (showable.is_empty() and not values.is_empty()):
        raise InputError(
            f"the column {column!r} tells visitors apart, and the report holds no ids or "
            "addresses; choose one that many share, such as a device or a campaign"
        )
    listed = showable.sort("len", "value", descending=[True, False])["value"][:LISTED_VALUES]
    names = list(dict.fromkeys([*listed, OTHER, NOT_SET]))
    shown = pl.when(value.is_in(names)).then(value).when(value.is_not_null()).then(pl.lit(OTHER))
    return frame.select(shown.fill_null(NOT_SET).cast(pl.Enum(names)).alias(column)).to_series()


def measure_make_up(placement: Placement, values: pl.Series) -> MakeUp:
    compared = placement.screening.reasons == COMPARED
    assert isinstance(values.dtype, pl.Enum)
    names = values.dtype.categories
    codes = values.to_physical().to_numpy()
    counts = _cross(placement.labels[compared], placement.k, codes[compared], len(names))
    seen = np.flatnonzero(counts.any(axis=0))
    return MakeUp(values.name, tuple(names.gather(seen)), counts[:, seen])


def measure_timeline(placement: Placement) -> Timeline | None:
    """`None` unless the compared sessions start in two periods or more."""
    if (starts := known_column(placement.sessions, "start")) is None:
        return None
    start = pl.col("start")
    frame = pl.DataFrame({"start": starts, "cluster": placement.labels})
    frame = frame.filter(placement.screening.reasons == COMPARED, start.is_not_null())
    if frame.is_empty():
        return None
    # A few wrong clocks (1970, 2099) must not squeeze everything else into one period.
    early, late = frame.select(a=start.quantile(0.05), b=start.quantile(0.95)).row(0)
    frame = frame.filter((start - early).abs() <= 20 * (late - early))
    span = frame.select(start.max() - start.min()).item()
    most = min(max(len(frame) // PERIOD_SESSIONS, FEW_PERIODS), MOST_PERIODS)
    fitting = (name for name, (_, length) in PERIODS.items() if span <= most * length)
    period = next(fitting, "year")
    periods = frame["start"].dt.truncate(PERIODS[period][0])
    firsts = periods.unique().sort()
    if len(firsts) < 2:
        return None
    codes = np.searchsorted(firsts.to_physical().to_numpy(), periods.to_physical().to_numpy())
    counts = _cross(frame["cluster"].to_numpy(), placement.k, codes, len(firsts))
    return Timeline(period, tuple(firsts), counts)


def _cross(labels: Indices, k: int, codes: NDArray[Any], width: int) -> Indices:
    """Sessions by label and code. The label -1 gets the last row."""
    cells = labels % (k + 1) * width + codes
    return np.bincount(cells, minlength=(k + 1) * width).reshape(k + 1, width)


def _row_shares(counts: Indices) -> Floats:
    shares: Floats = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return shares
