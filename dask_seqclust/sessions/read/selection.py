"""Selects sessions by a column, by a page that they hold, or by where they enter or leave."""

import operator
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.columns import listed, matching
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.occurrences import Flags, holding
from dask_seqclust.sessions.read.pages.naming import page_names
from dask_seqclust.sessions.read.pages.patterns import pattern_names

_CONDITION = re.compile(r"\s*(\S.*?)\s*(!=|<=|>=|==?|<|>)\s*(.*?)\s*", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OF_PAGES = ("page", "entry", "exit")
_IDS = ("visitor", "session")
_ALWAYS_KNOWN = (*_OF_PAGES, *_IDS, "length", "duration")


def as_list(given: str | Sequence[str] | None) -> list[str]:
    """An option that may be given once or several times."""
    return list(dict.fromkeys([given] if isinstance(given, str) else given or ()))


def columns_of(where: str | Sequence[str]) -> list[str]:
    """The input's columns that these conditions need."""
    subjects = (_parsed(condition)[0] for condition in as_list(where))
    return [subject for subject in subjects if subject.lower() not in _ALWAYS_KNOWN]


class Selection(NamedTuple):
    """Some of all sessions. `condition` is None where no `--where` made them so."""

    chosen: Flags
    why: str
    condition: str | None = None


def select_where(sessions: Sessions, where: str | Sequence[str]) -> Sessions:
    return narrowed(sessions, selections_of(sessions, where))


def selections_of(sessions: Sessions, where: str | Sequence[str]) -> list[Selection]:
    """One for each condition that the sessions were not selected by already."""
    return [
        Selection(_meeting(sessions, *_parsed(condition)), showable(condition), condition)
        for condition in as_list(where)
        if condition not in sessions.reading.get("where", ())
    ]


def narrowed(sessions: Sessions, selections: Sequence[Selection]) -> Sessions:
    """Those in every selection. They keep their ids, and their `reading` says which they are."""
    if not selections:
        return sessions
    if sessions.facts is None:
        sessions = replace(sessions, facts=pl.DataFrame({"session": np.arange(len(sessions))}))
    notes, met = (list(sessions.reading.get(key, ())) for key in ("selections", "where"))
    left = np.ones(len(sessions), bool)
    for chosen, why, condition in selections:
        if not (left & chosen).any():
            raise InputError(f'none of {left.sum():,} sessions has "{why}", so none is selected')
        notes.append(f"Selected {(left & chosen).sum():,} of {left.sum():,} sessions: {why}.")
        met += [why] * (why == condition)
        left &= chosen
    reading = {**sessions.reading, "selections": notes, "where": met}
    return replace(sessions.select(left), reading=reading)


def showable(condition: str) -> str:
    """The condition, without any id of a visitor or a session."""
    subject, sign, _ = _parsed(condition)
    return f"{subject}{sign}…" if subject.lower() in _IDS else condition


def page_as_read(typed: str, sessions: Sessions, names: Sequence[str]) -> str:
    """The page, event or pattern among `names`: as typed, or as the rules of reading name it."""
    if named_by(typed, names).any():
        return typed
    name = page_names([typed], sessions.rules, names)[0]
    if "*" in name and "*" not in typed:
        raise InputError(f'"{typed}" is counted among the rare pages {name}; see --group=none')
    return name


def events_of(sessions: Sessions) -> pl.DataFrame:
    """A row for each session `at`, and `name` of an event in it, with the pages it came `after`."""
    schema = pl.Schema({"at": pl.Int64, "name": pl.String, "after": pl.Int64})
    events = known_column(sessions, "events")
    if events is None or events.dtype != pl.List:
        return pl.DataFrame(schema=schema)
    rows = events.to_frame().with_row_index("at").explode("events").unnest("events")
    return rows.drop_nulls().select(schema.names()).cast(schema)


def events_named(sessions: Sessions, typed: str) -> pl.DataFrame:
    events = events_of(sessions)
    names = events["name"].unique()
    return events.filter(pl.col("name").is_in(names.filter(named_by(typed, list(names))).implode()))


def named_by(typed: str, names: Sequence[str]) -> Flags:
    """Which names are `typed`, or fit it as a pattern such as `/blog/*`."""
    texts = pl.Series(names, dtype=pl.String)
    found = texts == typed
    if is_pattern(typed):
        found |= pattern_names(texts, [typed]).is_not_null()
    return found.to_numpy()


def is_pattern(typed: str) -> bool:
    return re.search(r"^\^|\*|\{\w+\}", typed) is not None


def _parsed(condition: str) -> tuple[str, str, str]:
    if not (parts := _CONDITION.fullmatch(condition)):
        raise InputError(
            f'--where cannot be "{condition}"; write it as device=mobile, page=/cart or entry!=/'
        )
    return parts[1], parts[2], parts[3]


def _meeting(sessions: Sessions, subject: str, sign: str, value: str) -> Flags:
    if sign in _ORDERS:
        numbers = _column(sessions, subject).cast(pl.Float64, strict=False)
        limit = pl.Series([value]).cast(pl.Float64, strict=False)[0]
        if limit is None or numbers.is_null().all():
            raise InputError(f'--where: "{subject}{sign}{value}" does not compare numbers')
        chosen: Flags = _ORDERS[sign](numbers, limit).fill_null(False).to_numpy()
        return chosen
    if subject.lower() in _OF_PAGES:
        chosen = _with_page(sessions, subject.lower(), value)
    else:
        texts = _column(sessions, subject).cast(pl.String).fill_null("").str.to_lowercase()
        chosen = named_by(value.lower(), texts.to_list())
    return ~chosen if sign == "!=" else chosen


def _with_page(sessions: Sessions, subject: str, typed: str) -> Flags:
    fired, distinct = events_named(sessions, typed)["at"].to_numpy(), sessions.distinct
    name = typed if len(fired) else page_as_read(typed, sessions, sessions.pages)
    if name.count(":id") > typed.count(":id"):
        raise InputError(f'"{typed}" is grouped as {name}; select that, or see --group=none')
    wanted = named_by(name, sessions.pages)[distinct.codes]
    if subject != "page":
        ends = distinct.offsets[:-1] if subject == "entry" else distinct.offsets[1:] - 1
        wanted &= np.bincount(ends[distinct.lengths > 0], minlength=len(wanted)) > 0
    chosen = holding(distinct, wanted)[sessions.rows]
    chosen[fired] |= subject == "page"
    return chosen


def _column(sessions: Sessions, name: str) -> pl.Series:
    if name.lower() == "length":
        return pl.Series(sessions.distinct.lengths[sessions.rows])
    return column_named(sessions, name)


def column_named(sessions: Sessions, name: str) -> pl.Series:
    """A column of the sessions' table, in whatever letter case."""
    columns = [] if sessions.facts is None else sessions.facts.columns
    found = [name] if name in columns else matching([name], columns)
    if sessions.facts is None or not found:
        raise InputError(
            f'the sessions have no column "{name}"{f" among {listed(columns)}" * bool(columns)}; '
            "it must be a column of the input, kept with read_sessions(keep_columns=...)"
        )
    if sessions.facts[found[0]].dtype.is_nested():
        raise InputError(f'the column "{name}" holds lists; choose one with a value a session')
    return sessions.facts[found[0]]


def known_column(sessions: Sessions, name: str) -> pl.Series | None:
    """A column of the sessions' table, unless it is absent or holds nothing."""
    column = None if sessions.facts is None else sessions.facts.get_column(name, default=None)
    return None if column is None or column.null_count() == len(column) else column
