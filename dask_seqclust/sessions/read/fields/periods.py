"""The labels of a study's periods (`a15`, `Jul.93`, `2020Q1`), and the cells of its states."""

import re
from collections.abc import Sequence

import polars as pl

from dask_seqclust.files.text import normalized
from dask_seqclust.sessions.read.fields.times import MONTHS

# "%" is TraMineR's padding, and "." is Stata's missing value.
_NO_STATE = ["NA", "NaN", "nan", "<NA>", "N/A", "#N/A", "NULL", "n/a", "%", ".", "-"]
_MONTH_ENDINGS = (
    "uary|ruary|ch|il|e|y|ust|t|tember|ober|ember|uar|ruar|z|i|vier|rier|s|tembre|obre|embre"
)
_MONTH = re.compile(rf"(?<![^\W\d_])({'|'.join(MONTHS)})(?:{_MONTH_ENDINGS})?(?![^\W\d_])")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = re.compile(rf"^({'|'.join(_WEEKDAYS)})(?:(?:s|nes|rs|ur)?day)?$")


def state(cell: pl.Expr) -> pl.Expr:
    return pl.when(~cell.is_in(_NO_STATE)).then(cell)


def series_of(label: str) -> str:
    """What the labels of one series share: "a#" for "a15", and "@.#" for "Jul.93"."""
    return re.sub(r"\d+", "#", _WEEKDAY.sub("@", _MONTH.sub("@", label.lower())))


def place_of(label: str) -> tuple[int, ...]:
    """A key that sorts the labels of one series by time."""
    if weekday := _WEEKDAY.match(label.lower()):
        return (_WEEKDAYS.index(weekday[1]),)
    numbers = [int(digits) for digits in re.findall(r"\d+", label)]
    if month := _MONTH.search(label.lower()):
        *days, year = sorted(numbers) or [0]
        return (year + 100 * (year < 40), MONTHS[month[1]], *days)
    return tuple(sorted(numbers, key=lambda number: number < 1000))  # the year first


def in_order(labels: Sequence[str]) -> tuple[str, ...]:
    """Columns by time. A series that starts over, as from "99" to "00", keeps its order.

    A single column at the wrong end was moved there, unless it is named or a zero.
    """
    if len(set(map(series_of, labels))) > 1:  # as "t-1", "t0", "t+1"
        return tuple(labels)
    ordered = sorted(labels, key=place_of)
    start = ordered.index(labels[0])
    numbered = series_of(ordered[0]) != "@" and place_of(ordered[0])[0] > 0
    moved = numbered and start in (1, len(labels) - 1)
    years = max(place_of(labels[0])) >= 1000
    wraps = not (moved or years) and ordered[start:] + ordered[:start] == list(labels)
    day_or_month_first = re.search(r"^\D*\d\d?\D\d\d?\D\d+", labels[0])
    return tuple(labels if wraps or day_or_month_first else ordered)


def spelled_alike(states: Sequence[str]) -> list[str]:
    """pandas writes 1 as "1.0" in just those columns that have a missing cell."""
    states = normalized(pl.Series(states, dtype=pl.String)).to_list()
    mixed = any(re.fullmatch(r"-?\d+", name) for name in states)
    return [re.sub(r"^(-?\d+)\.0$", r"\1", name) if mixed else name for name in states]
