from datetime import UTC, datetime

import polars as pl
import pytest

from dask_seqclust import InputError
from dask_seqclust.sessions.read.fields.times import parse_times

MOMENT = int(datetime(2026, 3, 4, 15, 6, tzinfo=UTC).timestamp())
SPELLINGS = f"""
2026-03-04T15:06:00Z | 2026-03-04 15:06 | 2026-03-04T16:06:00.000+01:00 | 2026-03-04 10:06:00-0500
2026-03-04 15:06:00.000000 UTC | 2026-03-04 20:36:00 +05:30 | 2026-03-04T15:06:00.000000000+00
2026-03-04T15:06Z | 2026-03-04 15:06:00,000 | 2026/03/04 15:06:00 | 2026.03.04 15.06.00
20260304T150600Z | 20260304150600 | 202603041506 | 20260304 15:06:00 | 2026-3-4 3:06 PM
{MOMENT} | {MOMENT}.0 | {MOMENT}000 | {MOMENT}000000 | {MOMENT}000000000 | {MOMENT},000
04/Mar/2026:17:06:00 +0200 | [04/Mar/2026:15:06:00 +0000] | 04/Mar/2026:15:06:00.000
04.03.2026 15:06 | 4.3.26, 15:06:00 | 3/4/2026 3:06:00 PM | 03-04-26 15:06 | 3/4/26 3:06\u202fp.m.
4 Mar 2026 15:06 | 4. März 2026 15:06 | March 4th, 2026 at 3:06pm | 04-MAR-26 03.06.00.000 PM
Wed, 04 Mar 2026 15:06:00 GMT | Wed Mar  4 15:06:00 2026 | Wed Mar 04 07:06:00 PST 2026
Wed Mar 04 2026 16:06:00 GMT+0100 (Central European Standard Time) | 2026-03-04 15:06:00 +0000 UTC
04.03.2026 15:06 Uhr | {MOMENT:,} | 2026年3月4日 15:06
"""


def test_every_spelling_gives_the_same_moment():
    texts = SPELLINGS.strip().replace("\n", " | ").split(" | ")
    times = parse_times(pl.Series(texts))["time"]
    assert dict(zip(texts, times, strict=True)) == dict.fromkeys(texts, MOMENT * 10**6)


def test_what_is_no_time_is_null():
    texts = ["", "soon", "10:00:00", "1.77E+12", "2026-02-30 10:00", "2026-03-04 10:99", None]
    texts += ["2026-03-04 10:00 XYZ", "9" * 30, "00:30.5"]
    assert parse_times(pl.Series(texts))["time"].to_list() == [None] * len(texts)


def test_noon_midnight_and_fractions():
    texts = ["1/1/1970 12:00:00.25 AM", "1/1/1970 12:00 PM", "1970-01-02", "0.000001"]
    assert parse_times(pl.Series(texts))["time"].to_list() == [250_000, 432 * 10**8, 864 * 10**8, 1]


def table(*times):
    return ["user,time,page", *(f"u,{time},p{n}" for n, time in enumerate(times))]


def test_the_order_of_day_and_month_is_asked_for_only_where_it_matters(read):
    midnight = table("03/04/2026 23:50", "04/04/2026 00:05")
    with pytest.raises(InputError, match="date_order="):
        read(midnight)
    assert len(read(midnight, date_order="day-first")) == 1
    assert len(read(midnight, date_order="month-first")) == 2
    one_day = read(table("03/04/2026 10:00", "03/04/2026 10:05"))
    assert list(one_day) == [["p0", "p1"]]
    assert "start" not in one_day.facts.columns
    assert "--date-order" in one_day.reading["notes"][0]


def test_a_proved_order_holds_for_the_whole_input_and_for_later_files(read):
    proved = read(table("04/03/2026 23:50", "04/04/2026 00:05", "04/13/2026 09:00"))
    assert list(proved) == [["p0", "p1"], ["p2"]]
    assert len(read(table("04/03/2026 23:50", "04/04/2026 00:05"), rules=proved.rules)) == 1
    with pytest.raises(InputError, match="some dates have the day first"):
        read(table("13/04/2026 09:00", "04/13/2026 09:00"))


def test_gaps_are_measured_in_utc(read):
    assert len(read(table("2026-03-29T01:50:00+01:00", "2026-03-29T03:10:00+02:00"))) == 1
    local = table("2026-03-29 01:50", "2026-03-29 03:10")
    assert (len(read(local)), len(read(local, timezone="Europe/Berlin"))) == (2, 1)


def test_a_spreadsheets_serial_days_are_times(read):
    sessions = read(table("46085.62916667", "46085.7", "46086"))
    assert len(sessions) == 3
    assert sessions.facts["start"][0].timestamp() == MOMENT
