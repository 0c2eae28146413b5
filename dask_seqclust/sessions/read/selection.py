"""Selects sessions by a column, by a page that they hold, or by where they enter or leave."""

import operator
import re
from collections.abc import Sequence
from dataclasses import replace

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
_ALWAYS_KNOWN = (*_OF_PAGES, "length", "duration", "visitor", "session")


def as_list(given: str | Sequence[str] | None) -> list[str]:
    """An option that may be given once or several times."""
    return list(dict.fromkeys([given] if isinstance(given, str) else given or ()))


def columns_of(where: str | Sequence[str]) -> list[str]:
    """The input's columns that these conditions need."""
    subjects = (_parsed(condition)[0] for condition in as_list(where))
    return [subject for subject in subjects if subject.lower() not in _ALWAYS_KNOWN]


def select_where(sessions: Sessions, where: str | Sequence[str]) -> Sessions:
    """The sessions that meet every condition. Its `reading` says which those were."""
    met = list(sessions.reading.get("where", ()))
    for condition in (condition for condition in as_list(where) if condition not in met):
        chosen = _meeting(sessions, *_parsed(condition))
        if not chosen.any():
            raise InputError(f'no session has "{condition}"; check the spelling in --where')
        met = [*met, condition]
        sessions = narrowed(sessions, chosen, condition)
        sessions = replace(sessions, reading={**sessions.reading, "where": met})
    return sessions


def narrowed(sessions: Sessions, chosen: Flags, why: str) -> Sessions:
    """Some sessions, which keep their ids, with a note on them."""
    if sessions.facts is None:
        sessions = replace(sessions, facts=pl.DataFrame({"session": np.arange(len(sessions))}))
    note = f"Selected {chosen.sum():,} of {len(sessions):,} sessions: {why}."
    selections = [*sessions.reading.get("selections", ()), note]
    return replace(sessions.select(chosen), reading={**sessions.reading, "selections": selections})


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
    pages, distinct = named_by(typed, sessions.pages), sessions.distinct
    if not pages.any():
        pages = named_by(page_names([typed], sessions.rules, sessions.pages)[0], sessions.pages)
    wanted = pages[distinct.codes]
    if subject != "page":
        ends = distinct.offsets[:-1] if subject == "entry" else distinct.offsets[1:] - 1
        wanted &= np.bincount(ends[distinct.lengths > 0], minlength=len(wanted)) > 0
    return holding(distinct, wanted)[sessions.rows]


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
    return sessions.facts[found[0]]


def known_column(sessions: Sessions, name: str) -> pl.Series | None:
    """A column of the sessions' table, unless it is absent or holds nothing."""
    column = None if sessions.facts is None else sessions.facts.get_column(name, default=None)
    return None if column is None or column.null_count() == len(column) else column
