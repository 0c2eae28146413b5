"""Finds the columns that put events in order, and puts a time together from its pieces."""

import re
from collections.abc import Collection

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.columns import matching, plain
from dask_seqclust.sessions.read.fields.columns import Roles, spare_columns
from dask_seqclust.sessions.read.fields.times import (
    CLOCK,
    are_serial_days,
    code,
    number,
    parse_times,
)
from dask_seqclust.sessions.read.options import Options

_DAY = r"(?:[0-9]{1,4}|\pL{3,9})[-/. ]+(?:[0-9]{1,2}|\pL{3,9})[-/., ]+[0-9]{1,4}"
MOMENT = (
    rf"^\[?(?:\pL+,? )?{_DAY}[ T:,]+[0-9]{{1,2}}:[0-9]{{2}}|^1[0-9]{{9}}([0-9]{{3}})*(\.[0-9]+)?$"
)
DAY = rf"^(?:{_DAY}|(?:19|20)[0-9]{{6}})(?:[ T]00:00(?::00(?:\.0+)?)?)?$"
_MICROSECONDS = {
    "days": 86_400e6, "hours": 3600e6, "minutes": 60e6, "seconds": 1e6, "milliseconds": 1e3,
}  # fmt: skip
_OFFSET = r"time|offset|sec|ms$|milli|elapsed"
_COUNTER = r"(nr|no|num|number|order|index|idx|pos|position|rank|seq)$|^[in]$"
_NO_OFFSET = r"spent|onpage|dwell|duration|taken|load|zone|utc|tz|engage|response|items|section"
# When a row was handled, which says little of when it happened.
_BOOKKEEPING = (
    r"receiv|ingest|load|insert|updat|modif|export|process|sync|sent|collect|etl|batch|creat|server"
)
_NEAR = 7 * _MICROSECONDS["days"]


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
        roles |= {"date": (days[0],)} if days else _date_in_pieces(sample)
        return
    if not options.time_column and (
        not time or _is_small(sample[time]) or _holds(sample[time], DAY)
    ):
        pieces = _date_in_pieces(sample)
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
    if "time" not in roles and "year" not in roles:
        _order_without_time(roles, sample, name)
    elif "year" in roles or _is_coarse(roles, sample):
        roles |= _within_day(roles, sample)


def time_text(roles: Collection[str]) -> pl.Expr:
    """The time as one text, where its date and its clock stand apart."""
    in_pieces = pl.format("{}-{}-{}", *map(code, map(pl.col, ("year", "month", "day"))))
    day = in_pieces if "year" in roles else pl.col("date")
    if "time" not in roles or not {"date", "year"} & {*roles}:
        return pl.col("time") if "time" in roles else day
    digits = pl.col("time").str.zfill(6).str.replace(r"^(\d\d)(\d\d)(\d\d)$", "$1:$2:$3")
    clock = pl.coalesce(pl.col("time").str.extract(CLOCK), digits.str.extract(CLOCK))
    day = day.str.replace(r"[ T]00:00(:00(\.0+)?)?$", "")
    return pl.when(clock.is_null()).then("time").otherwise(pl.format("{} {}", day, clock))


def time_offset(roles: Collection[str]) -> pl.Expr:
    """The microseconds that columns of hours, seconds and the like add to `time_text`."""
    offset = pl.lit(0.0)
    for role in _MICROSECONDS.keys() & {*roles}:
        text = pl.col(role)
        if role == "milliseconds":  # these are whole, so 5.611 is thousands
            text = text.str.replace(r"^([0-9]{1,3})\.([0-9]{3})$", "$1$2")
        offset += number(text) * _MICROSECONDS[role]
    return offset.round().cast(pl.Int64, strict=False)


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


def _date_in_pieces(sample: pl.DataFrame) -> Roles:
    found = {role: matching([role], sample.columns)[:1] for role in ("year", "month", "day")}
    return {role: (names[0],) for role, names in found.items()} if all(found.values()) else {}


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
    clocks = [c for c in spare if _holds(sample[c], CLOCK) and not re.search(_NO_OFFSET, plain(c))]
    if clocks and whole_day:
        return {**day, "time": (clocks[0],)}
    units = {
        unit: matching([unit[:-1], unit[:3]], spare) for unit in ("hours", "minutes", "seconds")
    }
    if units["hours"] and whole_day:
        return {unit: (names[0],) for unit, names in units.items() if names}
    for column in _offsets(spare, sample):
        numbers, called = _numbers(sample[column]), plain(column)
        if re.search("ms$|milli|frame", called):
            return {"milliseconds": (column,)}
        if whole_day and "sec" not in called and _are_clock_digits(sample[column]):
            return {**day, "time": (column,)}
        unit = "minutes" if "min" in called else "days" if (numbers < 1).all() else "seconds"
        return {"milliseconds" if (numbers > 86_400).any() else unit: (column,)}
    return {}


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
    return rival if tied and (not by_one.equals(by_both) or _is_coarse(roles, sample)) else time
