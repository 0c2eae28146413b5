"""Who an event belongs to, before and after a login."""

import re
from collections.abc import Sequence

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.columns import matching, plain
from dask_seqclust.sessions.read.distinct import per_distinct
from dask_seqclust.sessions.read.fields import addresses
from dask_seqclust.sessions.read.fields.column_names import DEVICE_IDS, NAMES
from dask_seqclust.sessions.read.fields.columns import Roles, nearly_constant, spare_columns

# -1 is Amplitude's "no session", and zeros are what anonymous tracking sends.
_NOBODY = (
    r"^(?:-1?|\\N|[0-]{8,}|NA"
    r"|(?i:n/a|nan|null|none|undefined|unknown|anonymous|guest|\(not set\)))$"
)
_LIKE_A_VISITOR = (
    r"(user|visitor|device|cookie|client|customer|person|anon|browser|member|guest|track)"
    r".*(id|key|hash|token)$|cookie$|fingerprint$"
)


def somebody(ids: pl.Expr, zero: bool = False) -> pl.Expr:
    """The ids, or null for a placeholder. Mixpanel marks a device's id where it is a user's."""
    return pl.when(~ids.str.contains(_NOBODY + "|^0+$" * zero)).then(
        ids.str.strip_prefix("$device:")
    )


def with_plain_spaces(rows: pl.DataFrame) -> pl.DataFrame:
    """Text that was pasted from a page may have no-break spaces in some of its rows."""
    names = ("visitor", "user", "session", "agent")
    odd = [name for name in names if rows[name].str.contains("\xa0", literal=True).any()]
    return rows.with_columns(pl.col(odd).str.replace_all("\xa0", " ", literal=True))


def zero_is_nobody(ids: pl.Series) -> bool:
    """0 is an id where they count from it. Otherwise it stands for everyone who has none."""
    ids = ids.drop_nulls().str.strip_chars_start("0")
    zeros, others = int((ids == "").sum()), ids.filter(ids != "")
    crowd = others.n_unique() > 1 and zeros > 3 * others.unique_counts().top_k(1).sum()
    return 0 < zeros < len(ids) and (crowd or "1" not in others)


def settle_visitor(roles: Roles, named: Sequence[str], sample: pl.DataFrame, records: bool) -> None:
    """Choose among the `named` columns the id that holds a visit together."""
    ids = sample.select(
        somebody(pl.col(name), zero_is_nobody(sample[name])).alias(name) for name in named
    )
    usable = [name for name in named if ids[name].count()]
    usable.sort(key=lambda name: _doubts(ids[name]))
    roles.pop("visitor", None)
    if usable:
        roles |= _device_and_user(usable, ids)
    requests = roles.keys() & {"method", "status", "request"}
    if not roles.keys() & {"client", "visitor"} and plain(roles.get("host", ("",))[0]) == "host":
        # It is the common log format's name for the client, but more often means the site.
        hosts = sample[roles["host"][0]]
        several = hosts.n_unique() > 1 and (requests or "session" not in roles)
        if (
            several
            or hosts.str.contains(f"^{addresses.ADDRESS}$").all()
            or (requests and not records)
        ):
            roles["client"] = roles.pop("host")
    if "client" in roles and "visitor" in roles:
        clients = sample[roles["client"][0]]
        visitors = ids.select(pl.coalesce(*roles["visitor"], *roles.get("user", ()))).to_series()
        logins = clients.filter(visitors.is_null()).is_in(
            clients.filter(visitors.is_not_null()).implode()
        )
        shared = (
            nearly_constant(visitors) and not nearly_constant(clients) and clients.n_unique() > 2
        )
        # A server's log knows users only where they log in.
        if (records and requests) or logins.any() or shared or _doubts(visitors)[1]:
            del roles["visitor"]
            roles.pop("user", None)
    if not roles.keys() & {"visitor", "client", "forwarded", "session"}:
        for name in matching(["id"], sample.columns)[:1]:
            if sample[name].is_duplicated().any():
                roles["session"] = (name,)


def _doubts(ids: pl.Series) -> tuple[bool, bool, bool]:
    """The id of a site or an app, of few of the rows, or of each row?"""
    each_once = len(ids) > 5 and not ids.drop_nulls().is_duplicated().any()
    return nearly_constant(ids), ids.count() < 0.9 * len(ids), each_once


def _device_and_user(names: Sequence[str], ids: pl.DataFrame) -> Roles:
    devices = [name for name in names if matching(DEVICE_IDS, [name])]
    users = [name for name in names if name not in devices]
    if not devices or not users:
        return {"visitor": (names[0],)}
    device, user = ids[devices[0]], ids[users[0]]
    changes = user.has_nulls() or ids.n_unique([device.name, user.name]) > device.n_unique()
    of_a_site, _, of_a_row = _doubts(device)
    personal = 3 * device.n_unique() >= user.n_unique() and not (of_a_site or of_a_row)
    if device.name == names[0] or (changes and personal):
        return {"visitor": (device.name,), "user": (user.name,)}
    return {"visitor": (user.name, device.name) if personal else (user.name,)}


def check_visitor(roles: Roles, sample: pl.DataFrame, name: str) -> None:
    """One visitor cannot have done everything, while another id tells people apart."""
    visitor = (roles.get("visitor") or roles.get("forwarded") or roles.get("client", ("",)))[0]
    if "session" in roles or not visitor or not nearly_constant(sample[visitor]):
        return
    unnamed = set(spare_columns(sample.columns, roles)) - {
        *matching(NAMES["visitor"], sample.columns)
    }
    for rival in sorted(unnamed):
        if re.search(_LIKE_A_VISITOR, plain(rival)) and not any(_doubts(sample[rival])):
            raise InputError(
                f'{name}: nearly all rows have the same "{visitor}", while "{rival}" varies; '
                "name the column of visitors with --visitor-column"
            )


def by_address(rows: pl.DataFrame) -> pl.Expr:
    """The client's address, with its agent."""
    found = [
        per_distinct(rows[role], addresses.client_addresses)["address"]
        for role in ("forwarded", "client")
        if role in rows
    ]
    address, agent = pl.coalesce(found), pl.col("agent")
    return pl.coalesce(pl.format("{} {}", address, pl.when(agent != "-").then(agent)), address)


def aliases(notices: pl.DataFrame) -> pl.DataFrame:
    """As rows for `logins`: each id that a notice names, as a user who was seen under its sender.

    A notice names one id or a JSON list of them. If it has no sender, the first stands for that.
    """
    text = pl.col("aliases")
    listed = text.str.extract_all(r'[^\[\]",\s][^"\],]*')
    ids = pl.when(text.str.starts_with("[")).then(listed).otherwise(pl.concat_list(text))
    sender = pl.coalesce("visitor", "user", somebody(ids.list.first()))
    named = notices.select("at", visitor=sender, user=ids).explode("user")
    return named.with_columns(user=somebody(pl.col("user")))


def logins(rows: pl.DataFrame) -> pl.DataFrame:
    """Hashes of each `user` and a `device` that it came from, or null, and where that was."""
    visitor, user = pl.col("visitor"), pl.col("user")
    pairs = rows.filter(user.is_not_null() & user.ne_missing(visitor)).select(
        "at", user=user.hash(), device=pl.when(visitor.is_not_null()).then(visitor.hash())
    )
    pair = pl.struct("user", "device")
    return pairs.filter(pair.is_first_distinct() | pair.is_last_distinct())


def links(seen: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """The devices, among all `logins`, of those users who also have events without one."""
    pairs = pl.concat(seen)
    loose = pairs.filter(pl.col("device").is_null())
    return pairs.drop_nulls("device").join(loose, on="user", how="semi").sort("at")


def linked(events: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """An event that names only its user goes to the device on which that user was seen nearest."""
    if links.is_empty():
        return events
    found = events.sort("at").join_asof(
        links, on="at", by_left="who", by_right="user", strategy="nearest", check_sortedness=False
    )
    return found.with_columns(who=pl.coalesce("device", "who")).drop("device")
