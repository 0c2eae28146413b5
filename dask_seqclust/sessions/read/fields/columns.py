"""Decides which of a table's columns plays which role."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.columns import listed, matching, plain
from dask_seqclust.sessions.read.fields.addresses import ADDRESS
from dask_seqclust.sessions.read.fields.column_names import (
    ID_NAMES,
    NAMES,
    SESSION_CELLS,
    STUDY_NAMES,
    VENDORS,
    Vendor,
)
from dask_seqclust.sessions.read.fields.times import CLOCK
from dask_seqclust.sessions.read.options import COLUMN_OPTIONS, Options

Roles = dict[str, tuple[str, ...]]
METHODS = "GET|POST|HEAD|PUT|DELETE|PATCH|OPTIONS|CONNECT|TRACE|PROPFIND"
# These names are also used for other things, so their values must bear them out.
_VALUES = {
    "request": rf"^({METHODS}) ",
    "method": rf"(?i)^({METHODS})$",
    "status": r"^[0-5][0-9]{2}\b",
    "step": r"^[0-9]+$",
    "date": r"[0-9]{2}",
    "time": r"[0-9]",
    "forwarded": ADDRESS,
    "client: client": rf"^{ADDRESS}$",
    "agent: agent": "/",
    "page: location": "/",
}
ROW_NUMBERS = ("column 1", "Unnamed: 0")  # R's row names, pandas' index
_RESERVED = ("session", "visitor", "start", "duration", "reason", "pages", "events", "periods")
_ADDRESSES = ("client", "forwarded")


class MissingColumnError(InputError):
    """A table lacks a role. It may be no table at all."""


class NoRowsError(MissingColumnError):
    """An input has no data, as the export of a day without visits."""


_TABLES = (*NAMES.values(), *ID_NAMES.values(), *STUDY_NAMES.values(), SESSION_CELLS)
_KNOWN = {plain(name) for names in _TABLES for name in names}


def is_known(name: str, options: Options) -> bool:
    given = (getattr(options, option) for option in COLUMN_OPTIONS)
    return plain(name) in _KNOWN or plain(name) in map(plain, filter(None, given))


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


def find_columns(
    sample: pl.DataFrame, options: Options, name: str, records: bool
) -> tuple[Roles, Vendor | None]:
    """The roles in a table that starts with `sample`. `records` says that it is JSON."""
    columns = [column for column in sample.columns if sample[column].dtype == pl.String]
    roles: Roles = {}
    for role, names in NAMES.items():
        found = [sample[column] for column in matching(names, columns)]
        fitting = [column for column in found if _fits(role, column)]
        if role == "visitor":  # a device's id serves where a user's is known only after a login
            fitting.sort(key=lambda column: not _mostly_filled(column))
        if role in ("forwarded", "query", "agent"):  # these may be empty throughout the sample
            fitting += [column for column in found if _values(column).is_empty()]
        if fitting:
            roles[role] = (fitting[0].name,)
    marked = (v for v in VENDORS if all(matching([mark], columns) for mark in v.marks))
    vendor = next(marked, None)
    if vendor:
        roles = _vendor_roles(vendor, roles, columns)
    _settle_visitor(roles, sample, records)
    roles = with_given(roles, columns, name, options)
    if "visitor" in roles and roles["visitor"] == roles.get("client"):
        del roles["visitor"]  # an address stays private, even when it is named
    _settle_page(roles, options)
    _settle_time(roles, sample, options, keeps_step=vendor is not None and "step" in vendor.roles)
    for needed, any_of in (
        ("page", {"page", "request"}),
        ("visitor", {"visitor", "client", "forwarded", "session"}),
        ("time", {"time", "session"}),
    ):
        if not any_of & roles.keys():
            if empty := [c for c in matching(NAMES[needed], columns) if sample[c].is_null().all()]:
                raise MissingColumnError(
                    f'{name}: the column "{empty[0]}" is empty; name another with --{needed}-column'
                )
            other = "" if needed == "page" else ", or the sessions with --session-column"
            raise MissingColumnError(
                f"{name}: no {needed} column among {listed(columns)}; "
                f"name it with --{needed}-column{other}"
            )
    return roles, vendor


def kept_columns(
    columns: Sequence[str], roles: Mapping[str, Sequence[str]], name: str, options: Options
) -> dict[str, str]:
    """The input's name for each column that is to be kept."""
    kept = {asked: given_column(asked, columns, name) for asked in options.keep_columns}
    personal = {c for role in ("visitor", "session", *_ADDRESSES) for c in roles.get(role, ())}
    personal |= {c for role, c in named_roles(columns).items() if role in roles.keys() & _ADDRESSES}
    for asked, column in kept.items():
        if column in personal or asked in _RESERVED:
            raise InputError(
                f'{name}: "{asked}" tells single visitors or sessions apart; '
                "choose a column that groups them"
            )
    return kept


def _values(column: pl.Series) -> pl.Series:
    return column.filter(column != "-")


def _mostly_filled(column: pl.Series) -> bool:
    return len(_values(column)) >= 0.9 * len(column)


def _fits(role: str, column: pl.Series) -> bool:
    values = _values(column)
    pattern = _VALUES.get(f"{role}: {plain(column.name.rpartition('.')[2])}") or _VALUES.get(
        role, ""
    )
    return 2 * int(values.str.contains(pattern).sum()) > len(values)


def _vendor_roles(vendor: Vendor, usual: Roles, columns: Sequence[str]) -> Roles:
    roles = {role: found for role, found in usual.items() if role not in ("client", "forwarded")}
    holders = {column.partition(".")[0] for column in columns}
    for role, names in vendor.roles.items():
        found = []
        for name in names:
            holder, dot, inner = name.rpartition(".")
            flat = [column for column in matching([inner], columns) if "." not in column]
            # A nested field may first appear after the sample.
            found += flat[:1] or ([name] if dot and holder in holders else [])
        fallback = usual.get(role, ()) if role == "page" or not found else ()
        if chosen := tuple(dict.fromkeys([*found, *fallback])):
            roles[role] = chosen
    return roles


def _settle_visitor(roles: Roles, sample: pl.DataFrame, records: bool) -> None:
    requests = roles.keys() & {"method", "status", "request"}
    if not roles.keys() & {"client", "visitor"} and plain(roles.get("host", ("",))[0]) == "host":
        # It is the common log format's name for the client, but more often means the site.
        hosts = sample[roles["host"][0]]
        several = hosts.n_unique() > 1 and (requests or "session" not in roles)
        if several or hosts.str.contains(f"^{ADDRESS}$").all() or (requests and not records):
            roles["client"] = roles.pop("host")
    users = roles.get("visitor") if "client" in roles else None
    if users and ((records and requests) or not _mostly_filled(sample[users[0]])):
        del roles["visitor"]  # a server's log knows users only where they log in


def _settle_page(roles: Roles, options: Options) -> None:
    activity = roles.pop("activity", None)
    if options.page_column:
        roles.pop("request", None)
    if not roles.keys() & {"page", "request"} and (names := roles.get("event", activity)):
        roles["page"] = names
    if roles.get("event") == roles.get("page") and not options.events:
        roles.pop("event", None)


def _settle_time(roles: Roles, sample: pl.DataFrame, options: Options, keeps_step: bool) -> None:
    date, time = roles.pop("date", None), roles.get("time", ("",))[0]
    if date and not time and options.time_column != "none":
        roles["time"] = date
    elif date and time in sample.columns and sample[time].str.contains(CLOCK).any():
        roles["date"] = date
    if "time" in roles and roles["time"] != date and not keeps_step:
        roles.pop("step", None)
