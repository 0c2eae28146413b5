"""Times that a table holds in pieces, perhaps with no date among them."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from dask_seqclust.files.columns import matching, plain
from dask_seqclust.sessions.read.fields.columns import Roles
from dask_seqclust.sessions.read.fields.times import CLOCK, code, number

MICROSECONDS = {
    "days": 86_400e6, "hours": 3600e6, "minutes": 60e6, "seconds": 1e6, "milliseconds": 1e3,
}  # fmt: skip
TIME_ROLES = frozenset({"time", "year", "clock", "hours"})  # any of these gives events a time
_NO_DATE = "1899-12-31"  # the day that a workbook gives a time of day alone
_DATE_NAMES = {
    "year": ("year", "yyyy", "yr", "jahr"),
    "month": ("month", "mon", "mm", "monat"),
    "day": ("day", "day_of_month", "dd", "tag"),
}
_CLOCK_NAMES = {
    "hours": ("hour", "hours", "hour_of_day", "hr", "hh", "stunde"),
    "minutes": ("minute", "minutes", "min", "mi", "mm"),
    "seconds": ("second", "seconds", "sec", "ss", "sekunde"),
}


def date_in_pieces(columns: Sequence[str]) -> Roles:
    found = _pieces(_DATE_NAMES, [name for name in columns if "birth" not in name.lower()])
    return found if len(found) == len(_DATE_NAMES) else {}


def clock_in_pieces(columns: Sequence[str]) -> Roles:
    found = _pieces(_CLOCK_NAMES, columns)
    # Alone, "hours" or "work_hour" is an amount.
    return found if "minutes" in found or matching(["hour"], found.get("hours", ())) else {}


def time_text(roles: Collection[str]) -> pl.Expr:
    """The time as one text, where its date and its clock stand apart."""
    in_pieces = pl.format("{}-{}-{}", *map(code, map(pl.col, ("year", "month", "day"))))
    day = in_pieces if "year" in roles else pl.col("date")
    if "clock" in roles:
        return f"{_NO_DATE} " + pl.col("clock").str.extract(CLOCK)
    if "time" not in roles:
        return day if "year" in roles else pl.repeat(_NO_DATE, pl.len())
    if not {"date", "year"} & {*roles}:
        return pl.col("time")
    digits = pl.col("time").str.zfill(6).str.replace(r"^(\d\d)(\d\d)(\d\d)$", "$1:$2:$3")
    clock = pl.coalesce(pl.col("time").str.extract(CLOCK), digits.str.extract(CLOCK))
    day = day.str.replace(r"[ T]00:00(:00(\.0+)?)?$", "")
    return pl.when(clock.is_null()).then("time").otherwise(pl.format("{} {}", day, clock))


def time_offset(roles: Collection[str]) -> pl.Expr:
    """The microseconds that columns of hours, seconds and the like add to `time_text`."""
    offset = pl.lit(0.0)
    for role in MICROSECONDS.keys() & {*roles}:
        text = pl.col(role)
        if role == "milliseconds":  # these are whole, so 5.611 is thousands
            text = text.str.replace(r"^([0-9]{1,3})\.([0-9]{3})$", "$1$2")
        offset += number(text) * MICROSECONDS[role]
    return offset.round().cast(pl.Int64, strict=False)


def is_undated(time: pl.Expr) -> pl.Expr:
    return time < pl.datetime(1900, 2, 1).dt.epoch("us")


def over_midnight(events: pl.DataFrame) -> pl.DataFrame:
    """With no dates, a session's times half a day before its latest are those of the next day."""
    time, day = pl.col("time"), int(MICROSECONDS["days"])
    if not events.select(is_undated(time).any()).item():
        return events
    early = time.max().over("session", "who") - time > day // 2
    next_day = is_undated(time) & pl.col("session").is_not_null() & early
    return events.with_columns(time + day * next_day.cast(pl.Int64))


def _pieces(names: Mapping[str, Sequence[str]], columns: Sequence[str]) -> Roles:
    """The most pieces whose names start alike, as "event_hour" and "event_minute" do."""
    first, words = next(iter(names.items()))
    starts = {plain(c).removesuffix(w) for c in columns for w in words if plain(c).endswith(w)}
    readings: list[Roles] = [
        {
            role: (found[0],)
            for role, words in names.items()
            if (found := matching((start + word for word in words), columns))
        }
        for start in ("", *sorted(starts))
    ]
    return max((roles for roles in readings if first in roles), key=len, default={})
