"""Decides which of an event table's columns plays which role, and checks that against its rows."""

import re
from collections.abc import Sequence

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.columns import listed, matching, plain
from dask_seqclust.sessions.read.fields import identity, ordering
from dask_seqclust.sessions.read.fields.addresses import ADDRESS
from dask_seqclust.sessions.read.fields.column_names import KINDS, NAMES, STUDY_NAMES
from dask_seqclust.sessions.read.fields.columns import (
    MissingColumnError,
    Roles,
    nearly_constant,
    spare_columns,
    with_given,
)
from dask_seqclust.sessions.read.fields.time_pieces import TIME_ROLES
from dask_seqclust.sessions.read.fields.vendors import Vendor
from dask_seqclust.sessions.read.options import Options

METHODS = "GET|POST|HEAD|PUT|DELETE|PATCH|OPTIONS|CONNECT|TRACE|PROPFIND"
PATH = r"^(/|https?://)"
PAGE_VIEW = (
    r"(?i)^(\[amplitude\] |\$mp_web_|\$)?"
    r"((page|screen)[ _-]?view(ed)?|view(ed)?[ _-](page|screen)|(loaded a )?(page|screen))$"
)
# These names are also used for other things, so their values must bear them out.
_VALUES = {
    "request": rf"^({METHODS}) ",
    "method": rf"(?i)^({METHODS})$",
    "status": r"^[0-5][0-9]{2}\b",
    "step": r"^[0-9][0-9.,E+]*$",
    "date": r"[0-9]{2}",
    "time": r"[0-9]",
    "forwarded": ADDRESS,
    "client: client": rf"^{ADDRESS}$",
    "agent: agent": "/",
    "page: location": "/",
}
_OF_REQUESTS = ("method", "status", "request", "query", "step")
_OWN_PROPERTY = r"(?i)(properties|props|params|traits)\.(?!http)"


def find_roles(
    sample: pl.DataFrame, vendor: Vendor | None, options: Options, name: str, records: bool
) -> Roles:
    """The roles in a table that starts with `sample`. `records` says that it is JSON."""
    columns = sample.columns
    candidates = {role: _fitting(role, sample) for role in NAMES}
    roles: Roles = {role: (found[0],) for role, found in candidates.items() if found}
    declared = bool(vendor and vendor.roles)
    if vendor and declared:
        roles = _vendor_roles(vendor, candidates, sample, records)
    else:
        if candidates["forwarded"]:
            roles["forwarded"] = tuple(candidates["forwarded"])
        identity.settle_visitor(roles, candidates["visitor"], sample, records)
        _settle_event(roles, candidates["event"], sample)
    roles = with_given(roles, columns, name, options)
    if options.visitor_column:
        roles.pop("user", None)
        roles.pop("aliases", None)
    if "visitor" in roles and roles["visitor"] == roles.get("client"):
        del roles["visitor"]  # an address stays private, even when it is named
    _settle_page(roles, sample, options)
    if not (declared and "time" in roles):
        ordering.settle_time(roles, sample, options, name)
    _require(roles, sample, name)
    if not declared and not options.visitor_column:
        identity.check_visitor(roles, sample, name)
    if not declared and not options.page_column and not options.events:
        _check_page(roles, sample, name)
    return roles


def _fitting(role: str, sample: pl.DataFrame) -> list[str]:
    """The columns whose names and values suit a role, the best first."""
    named = matching(NAMES[role], sample.columns)
    if role in _OF_REQUESTS:
        named = [name for name in named if not re.search(_OWN_PROPERTY, name)]
    values = {name: sample[name].filter(sample[name] != "-") for name in named}
    fitting = [name for name in values if _fits(role, values[name])]
    if role in ("forwarded", "query", "agent", "referrer"):  # these may be empty in the sample
        fitting += [name for name in values if values[name].is_empty()]
    if role == "page" and len(fitting) > 1:  # "page" may count the pages of a list
        paths = any(values[name].str.contains(PATH).any() for name in fitting)
        counts = {n for n in fitting if paths and values[n].str.contains("^[0-9]+$").all()}
        fitting.sort(key=lambda name: (nearly_constant(values[name]), name in counts))
    return fitting


def _fits(role: str, values: pl.Series) -> bool:
    by_name = _VALUES.get(f"{role}: {plain(values.name.rpartition('.')[2])}")
    return 2 * int(values.str.contains(by_name or _VALUES.get(role, "")).sum()) > len(values)


def _vendor_roles(
    vendor: Vendor, candidates: dict[str, list[str]], sample: pl.DataFrame, records: bool
) -> Roles:
    """The vendor's own fields. Others serve only where it has none, or to name a view's page."""
    own = {role: vendor.columns(n, sample.columns, records) for role, n in vendor.roles.items()}
    for role in ("page", "event", "time", "agent", "referrer", "session"):
        usual = [
            name for name in candidates[role] if name.rpartition(".")[0] in ("", vendor.holder)
        ]
        present = any(name in sample for name in own.get(role, ()))
        if role == "page":
            own[role] += usual
        elif not present and (role in own or role in ("agent", "referrer", "session")):
            taken = {name for names in own.values() for name in names}
            own[role] = (
                own.get(role, []) + [n for n in usual if "." not in n and n not in taken][:1]
            )
    if not any(name in sample for name in own["time"]):
        del own["time"]
    if vendor.joined and len(own["session"]) <= len(own["visitor"]):
        del own["session"]
    if vendor.view:
        kinds = [name for name in own.pop("kind", own["event"]) if name in sample]
        # A site may send its page views as events of its own.
        marked = any(sample[name].str.contains(f"^({vendor.view})(.0)?$").any() for name in kinds)
        if marked or not any(_has_views(sample[name]) for name in own["event"] if name in sample):
            own["kind"] = kinds
    return {role: tuple(dict.fromkeys(names)) for role, names in own.items() if names}


def _has_views(values: pl.Series) -> bool:
    return values.str.contains(PAGE_VIEW).any()


def _settle_event(roles: Roles, named: Sequence[str], sample: pl.DataFrame) -> None:
    """The column that marks page views need not be the one that names events."""
    if not roles.keys() & {"page", "request"}:
        return
    for name in (*named, *matching(KINDS, sample.columns)):
        values = sample[name].drop_nulls().str.to_lowercase()
        # A "page" may also be a type of content, beside "post" and "product".
        telling = values.filter(~values.is_in(["page", "screen"]))
        calls = values.is_in(["track", "event", "identify", "click"]).any()
        if _has_views(values if calls or name in named else telling):
            roles.setdefault("event", (name,))
            if roles["event"] != (name,):
                roles["kind"] = (name,)
            return


def _settle_page(roles: Roles, sample: pl.DataFrame, options: Options) -> None:
    activity = roles.pop("activity", None)
    if options.page_column:
        roles.pop("request", None)
        roles.pop("screen", None)
    if not roles.keys() & {"page", "request"}:
        spare = spare_columns(sample.columns, roles)
        states = tuple(spare) if len(spare) == 1 and matching(STUDY_NAMES["state"], spare) else ()
        if names := roles.get("event") or activity or states:
            roles["page"] = names
    if roles.get("event") == roles.get("page") and not options.events:
        roles.pop("event", None)


def _require(roles: Roles, sample: pl.DataFrame, name: str) -> None:
    for needed, any_of in (
        ("page", {"page", "request"}),
        ("visitor", {"visitor", "user", "client", "forwarded", "session"}),
        ("time", {*TIME_ROLES, "session"}),
    ):
        if any_of & roles.keys():
            continue
        for column in matching(NAMES[needed], sample.columns):
            if sample[column].is_null().all():
                raise MissingColumnError(
                    f'{name}: the column "{column}" is empty; name another with --{needed}-column'
                )
        other = "" if needed == "page" else ", or the sessions with --session-column"
        raise MissingColumnError(
            f"{name}: no {needed} column among {listed(sample.columns)}; "
            f"name it with --{needed}-column{other}"
        )


def _check_page(roles: Roles, sample: pl.DataFrame, name: str) -> None:
    """One page cannot be the whole journey, while another column tells the rows apart."""
    page = roles.get("page", ("",))[0]
    if page not in sample or "request" in roles or not nearly_constant(sample[page]):
        return
    spare = spare_columns(sample.columns, roles)
    paths = [n for n in spare if sample[n].str.contains(PATH).all() and "refer" not in n.lower()]
    named = matching([*NAMES["event"], *NAMES["activity"], "screen"], sample.columns)
    for rival in (*paths, *named):
        if sample[rival].n_unique() > 2 and not nearly_constant(sample[rival]):
            raise InputError(
                f'{name}: nearly all rows have the same "{page}", while "{rival}" varies; '
                "name the column of pages with --page-column"
            )
