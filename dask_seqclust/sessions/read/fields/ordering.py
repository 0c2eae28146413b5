"""Finds the columns that put events in order."""

import re

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.columns import plain
from dask_seqclust.sessions.read.fields.columns import Roles, spare_columns
from dask_seqclust.sessions.read.fields.time_pieces import (
    MICROSECONDS,
    clock_in_pieces,
    date_in_pieces,
)
from dask_seqclust.sessions.read.fields.times import CLOCK, are_serial_days, number, parse_times
from dask_seqclust.sessions.read.options import Options

_DAY = r"(?:[0-9]{1,4}|\pL{3,9})[-/. ]+(?:[0-9]{1,2}|\pL{3,9})[-/., ]+[0-9]{1,4}"
MOMENT = (
    rf"^\[?(?:\pL+,? )?{_DAY}[ T:,]+[0-9]{{1,2}}:[0-9]{{2}}|^1[0-9]{{9}}([0-9]{{3}})*(\.[0-9]+)?$"
)
DAY = rf"^(?:{_DAY}|(?:19|20)[0-9]{{6}})(?:[ T]00:00(?::00(?:\.0+)?)?)?$"
_OFFSET = r"time|offset|sec|ms$|milli|elapsed|clock"
_COUNTER = r"(nr|no|num|number|order|index|idx|pos|position|rank|seq)$|^[in]$"
_NO_OFFSET = r"spent|onpage|dwell|duration|taken|load|zone|utc|tz|engage|response|items|section"
# When a row was handled, or its event was over, which says little of when it came.
_BOOKKEEPING = (
    r"receiv|ingest|load|insert|updat|modif|export|process|sync|sent|collect|etl|batch|creat|server"
    r"|^(end|exit|leave|stop|finish)"
    r"|original"  # Segment's, before it corrects the device's clock
)
_NEAR = 7 * MICROSECONDS["days"]


def settle_time(roles: Roles, sample: pl.DataFrame, options: Options, name: str) -> None:
    date = roles.pop("date", ())
    if options.time_column == "none":
        return
    spare = [c for c in spare_columns(sample.columns, roles) if not plain(c).endswith("id")]
    time = roles.get("time", ("",))[0]
    moments = [c for c in spare if _holds(sample[c], MOMENT) and not _holds(sample[c], DAY)]
    moments.sort(key=lambda column: bool(re.search(_BOOKKEEPING, plain(column))))
    days = [*date, *(c for c in spare if _holds(sample[c], DAY))]
    if time and _holds(sample[time], CLOCK):
        roles |= {"date": (days[0],)} if days else date_in_pieces(sample.columns)
        if roles.keys() & {"date", "year"}:
            return
        del roles["time"]
        if options.time_column or not moments:
            roles["clock"] = (time,)
            _check_one_day(roles, sample, name)
            return
        time = ""
    if not options.time_column and (
        not time or _is_small(sample[time]) or _holds(sample[time], DAY)
    ):
        pieces = date_in_pieces(sample.columns)
        if time and _holds(sample[time], DAY):
            days.insert(0, time)
        elif time and are_serial_days(sample[time]):
            return
        if moments or days:
            roles["time"] = ((moments or days)[0],)
        elif pieces:
            roles.pop("time", None)
            roles |= pieces
    time = roles.get("time", ("",))[0]
    if time in sample and not options.time_column and not roles.keys() & {"status", "request"}:
        for rival in (column for column in moments if column != time):
            roles["time"] = (_truer(roles["time"][0], rival, roles, sample, name),)
    if "time" not in roles or _is_coarse(roles, sample):
        finer = _within_day(roles, sample) if roles.keys() & {"time", "year"} else _undated(sample)
        roles |= finer
        if "clock" in finer:
            _check_one_day(roles, sample, name)
        elif not finer:
            _order_without_time(roles, sample, name)


def step_key(columns: list[pl.Expr]) -> pl.Expr:
    """Text that sorts as the numbers in these columns do, in turn."""
    numbers = (number(column) * 1000 for column in columns)
    digits = (n.cast(pl.Int64, strict=False).cast(pl.String).str.zfill(19) for n in numbers)
    return pl.concat_str(part.fill_null("") + "." for part in digits)


def _holds(column: pl.Series, pattern: str) -> bool:
    return int(column.str.contains(pattern).sum()) > 0.8 * max(column.count(), len(column) / 2)


def _numbers(column: pl.Series) -> pl.Series:
    return column.to_frame().select(number(pl.first())).to_series()


def _is_small(column: pl.Series) -> bool:
    """Whether these are numbers, but too small for epochs."""
    return int(_numbers(column).is_between(0, 1e8).sum()) > 0.8 * max(
        column.count(), len(column) / 2
    )


def _owner(roles: Roles, sample: pl.DataFrame) -> list[str]:
    names = [*roles.get("session", ()), *roles.get("visitor", roles.get("client", ()))]
    return [name for name in dict.fromkeys(names) if name in sample]


def _is_coarse(roles: Roles, sample: pl.DataFrame) -> bool:
    """Whether the time is only a day, or the start of a session."""
    time, owner = roles["time"][0], _owner(roles, sample)
    if "session" in roles and owner and time not in owner:
        sessions = sample.n_unique(owner)
        if sample.n_unique([*owner, time]) == sessions < len(sample):
            return True
    return _holds(sample[time], DAY)


def _within_day(roles: Roles, sample: pl.DataFrame) -> Roles:
    """The columns that say how long after a day's or a session's start an event came."""
    spare = spare_columns(sample.columns, roles)
    day = {"date": roles["time"]} if "time" in roles else {}
    whole_day = not day or _holds(sample[roles["time"][0]], DAY)
    if whole_day and (clocks := _clocks(spare, sample)):
        return {**day, "time": (clocks[0],)}
    if whole_day and (pieces := clock_in_pieces(spare)):
        return pieces
    for column in _offsets(spare, sample):
        numbers, called = _numbers(sample[column]), plain(column)
        if re.search("ms$|milli|frame", called):
            return {"milliseconds": (column,)}
        if whole_day and "sec" not in called and _are_clock_digits(sample[column]):
            return {**day, "time": (column,)}
        unit = "minutes" if "min" in called else "days" if (numbers < 1).all() else "seconds"
        return {"milliseconds" if (numbers > 86_400).any() else unit: (column,)}
    return {}


def _undated(sample: pl.DataFrame) -> Roles:
    """The time of day, in a table without dates."""
    if clocks := [c for c in _clocks(sample.columns, sample) if re.search(_OFFSET, plain(c))]:
        return {"clock": (clocks[0],)}
    pieces = clock_in_pieces(sample.columns)
    return pieces if len(pieces) > 1 and pieces["hours"] != ("hours",) else {}


def _check_one_day(roles: Roles, sample: pl.DataFrame, name: str) -> None:
    """A clock that mostly runs forwards and then starts over has seen several days."""
    clock, owner = roles["clock"][0], _owner(roles, sample)
    if "session" in roles or not owner:
        return
    times = parse_times("2000-01-01 " + sample[clock].str.extract(CLOCK))["time"]
    rows = sample.with_columns(times.alias(clock))
    pauses = rows.select(pl.col(clock).diff().over(owner)).to_series().drop_nulls()
    if (pauses < -MICROSECONDS["hours"]).any() and (pauses < 0).sum() < 0.2 * len(pauses):
        raise InputError(
            f'{name}: the times in "{clock}" have no date, and seem to span several days; '
            "add a column of dates, or name the sessions with --session-column"
        )


def _clocks(spare: list[str], sample: pl.DataFrame) -> list[str]:
    return [c for c in spare if _holds(sample[c], CLOCK) and not re.search(_NO_OFFSET, plain(c))]


def _offsets(spare: list[str], sample: pl.DataFrame) -> list[str]:
    named = (c for c in spare if re.search(_OFFSET, plain(c)))
    return [c for c in named if not re.search(_NO_OFFSET, plain(c)) and _is_small(sample[c])]


def _are_clock_digits(column: pl.Series) -> bool:
    """As in 100045 for 10:00:45, which cannot be seconds of a day."""
    valid = column.str.zfill(6).str.contains("^([01][0-9]|2[0-3])[0-5][0-9][0-5][0-9]$").all()
    return valid and column.str.contains("^(9[0-9]{4}|[0-9]{6})$").any()


def _order_without_time(roles: Roles, sample: pl.DataFrame, name: str) -> None:
    """A column that counts a session's rows orders them, and so does one of offsets."""
    spare, owner = spare_columns(sample.columns, roles), _owner(roles, sample)
    if "step" in roles or not owner:
        return
    counters = [column for column in spare if re.search(_COUNTER, plain(column))]
    for column in (*counters, *_offsets(spare, sample)):
        nth = number(pl.col(column))
        sessions = sample.group_by(owner).agg(
            distinct=(nth.n_unique() == pl.len()) & nth.is_not_null().all(),
            counts=nth.max() - nth.min() == pl.len() - 1,
            rises=(nth.diff() > 0).all(),
        )
        distinct, counts, rises = (
            sessions[c].sum() > 0.9 * len(sessions) for c in sessions.columns[-3:]
        )
        if distinct and (counts or rises or re.search("offset|frame|elapsed", plain(column))):
            roles["step"] = (column,)
            return
        if distinct and column not in counters:
            raise InputError(
                f'{name}: "{column}" may say when each event came, or how long it lasted; give it '
                "as --time-column, or keep the file's order with --time-column=none"
            )


def _truer(time: str, rival: str, roles: Roles, sample: pl.DataFrame, name: str) -> str:
    """The finer of two columns of times. If they order the events differently, there is none."""
    owner, page = _owner(roles, sample), roles.get("page", ("",))[0]
    if not owner or page not in sample or re.search(_BOOKKEEPING, plain(rival)):
        return time
    one, other = pl.col("one"), pl.col("other")
    rows = sample.select(
        owner=pl.struct(owner).hash(),
        page=page,
        one=parse_times(sample[time])["time"],
        other=parse_times(sample[rival])["time"],
    ).drop_nulls()
    of_the_page = rows.n_unique(["page", "other"]) == rows["page"].n_unique() < len(rows) / 2
    owners = rows["owner"].n_unique()
    if rows.n_unique(["owner", "one"]) == owners < rows.n_unique(["owner", "other"]):
        return time if of_the_page else rival  # the first is a sign-up, or a session's start
    if of_the_page or not rows.select((one - other).abs().median() < _NEAR).item():
        return time
    by_one, by_other, by_both = (
        rows.sort("owner", *keys, maintain_order=True)["page"]
        for keys in (["one"], ["other", "one"], ["one", "other"])
    )
    if not by_both.equals(by_other):
        raise InputError(
            f'{name}: "{time}" and "{rival}" put the events in different orders; '
            "choose one with --time-column"
        )
    tied = rows.n_unique(["owner", "one"]) < rows.n_unique(["owner", "other"])
    return rival if tied and not by_one.equals(by_both) else time
