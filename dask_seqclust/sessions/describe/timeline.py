"""The clusters over time, in the zone in which the input was read."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.describe.placement import Placement
from dask_seqclust.sessions.ragged import Floats, Indices
from dask_seqclust.sessions.read.selection import known_column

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


@dataclass(frozen=True, eq=False)
class Timeline:
    """Compared sessions by period: a row for each cluster, and last one for the outliers."""

    period: str
    starts: tuple[datetime, ...]
    counts: Indices
    shares: Floats


def local_starts(sessions: Sessions) -> pl.Series | None:
    zone = sessions.rules.get("options", {}).get("timezone", "UTC")
    starts = known_column(sessions, "start")
    return None if starts is None else starts.dt.convert_time_zone(zone)


def measure_timeline(placement: Placement) -> Timeline | None:
    """`None` unless the compared sessions start in two periods or more."""
    if (starts := local_starts(placement.sessions)) is None:
        return None
    start = pl.col("start")
    frame = starts.to_frame("start").with_row_index("at")
    frame = frame.filter(placement.screening.is_compared, start.is_not_null())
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
    codes = np.full(len(starts), -1)
    codes[frame["at"]] = periods.rank("dense").to_numpy().astype(np.int64) - 1
    counts, weights = (placement.cross(codes, len(firsts), weighted) for weighted in (False, True))
    return Timeline(period, tuple(firsts), counts, weights / weights.sum(axis=0).clip(1e-300))
