"""Finds a table's columns by their names: those that play a role, and those to be kept."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.columns import listed, matching, plain
from dask_seqclust.sessions.read.fields.column_names import (
    ID_NAMES,
    NAMES,
    SESSION_CELLS,
    STUDY_NAMES,
)
from dask_seqclust.sessions.read.options import COLUMN_OPTIONS, Options

Roles = dict[str, tuple[str, ...]]
ROW_NUMBERS = ("column 1", "Unnamed: 0")  # R's row names, pandas' index
_RESERVED = ("session", "visitor", "start", "duration", "reason", "pages", "events", "periods")
_FEWEST_ROWS = 6
_ADDRESSES = ("client", "forwarded")


class MissingColumnError(InputError):
    """A table lacks a role. It may be no table at all."""


class NoRowsError(MissingColumnError):
    """An input has no data, as the export of a day without visits."""


_TABLES = (*NAMES.values(), *ID_NAMES.values(), *STUDY_NAMES.values(), SESSION_CELLS)
_KNOWN = {plain(name) for names in _TABLES for name in names}


def is_known(name: str, options: Options) -> bool:
    given = (getattr(options, option) for option in COLUMN_OPTIONS)
    inner = name.rpartition(".")[2] if re.fullmatch(r"\w+\.[\w.$]+", name) else name
    return bool({plain(name), plain(inner)} & _KNOWN) or plain(name) in map(
        plain, filter(None, given)
    )


def named_roles(columns: Sequence[str]) -> dict[str, str]:
    """Each role's column, by names alone."""
    return {role: found[0] for role, names in NAMES.items() if (found := matching(names, columns))}


def given_column(wanted: str, columns: Sequence[str], name: str) -> str:
    if found := [wanted] if wanted in columns else matching([wanted], columns):
        return found[0]
    raise MissingColumnError(f'{name}: no column "{wanted}" among {listed(columns)}')


def with_given(roles: Roles, columns: Sequence[str], name: str, options: Options) -> Roles:
    """The roles, with those that the user named, and without those that are to be "none"."""
    given = {role: getattr(options, option) for option, role in COLUMN_OPTIONS.items()}
    named = {r: (given_column(c, columns, name),) for r, c in given.items() if c and c != "none"}
    return {role: found for role, found in (roles | named).items() if given.get(role) != "none"}


def id_columns(columns: Sequence[str], name: str, options: Options) -> Roles:
    """The session and the visitor, in a table with a row for each session."""
    usual = {role: matching(names, columns) for role, names in ID_NAMES.items()}
    usual["session"] += [column for column in ROW_NUMBERS if column in columns]
    roles: Roles = {role: (found[0],) for role, found in usual.items() if found}
    return with_given(roles, columns, name, replace(options, page_column=None, time_column=None))


def covariates(
    columns: Sequence[str], used: Collection[str], name: str, options: Options
) -> dict[str, str]:
    """As `kept_columns`, for a study: all but the `used` ones are kept, and ids too."""
    kept = {
        f"{column} (input)" if column in _RESERVED else column: column
        for column in columns
        if column not in (*used, *ROW_NUMBERS)
    }
    asked = (asked for asked in options.keep_columns if asked not in _RESERVED)
    return kept | {wanted: given_column(wanted, columns, name) for wanted in asked}


def kept_columns(
    columns: Sequence[str], roles: Mapping[str, Sequence[str]], name: str, wanted: Sequence[str]
) -> dict[str, str]:
    """The input's name for each column that is to be kept."""
    kept = {asked: given_column(asked, columns, name) for asked in wanted}
    personal = {
        c for role in ("visitor", "user", "session", *_ADDRESSES) for c in roles.get(role, ())
    }
    personal |= {c for role, c in named_roles(columns).items() if role in roles.keys() & _ADDRESSES}
    for asked, column in kept.items():
        if column in personal or asked in _RESERVED:
            raise InputError(
                f'{name}: "{asked}" tells single visitors or sessions apart; '
                "choose a column that groups them"
            )
    return kept


def spare_columns(columns: Sequence[str], roles: Mapping[str, Sequence[str]]) -> list[str]:
    used = {name for names in roles.values() for name in names}
    return [column for column in columns if column not in (*used, *ROW_NUMBERS)]


def nearly_constant(values: pl.Series) -> bool:
    """Whether one value is in nine of ten rows, where there are enough to tell."""
    filled = values.drop_nulls()
    return len(filled) >= _FEWEST_ROWS and (filled.unique_counts() >= 0.9 * len(values)).any()
