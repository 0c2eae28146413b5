"""Turns a chunk's rows into the events that count."""

import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from dask_seqclust.files.chunks import Chunk
from dask_seqclust.files.tables import DAMAGED, LINE
from dask_seqclust.sessions.read.account import NO_REQUEST, Ledger
from dask_seqclust.sessions.read.distinct import per_distinct
from dask_seqclust.sessions.read.fields import identity, origins, time_pieces
from dask_seqclust.sessions.read.fields.bots import are_bots
from dask_seqclust.sessions.read.fields.roles import PAGE_VIEW
from dask_seqclust.sessions.read.fields.times import outside_period, parse_times
from dask_seqclust.sessions.read.layout import KEPT, SKIPPED, Layout
from dask_seqclust.sessions.read.options import Learned, Options
from dask_seqclust.sessions.read.pages import routing, urls

POSITION_BITS = 42  # an input's own bytes or rows; the bits above count the inputs
OTHER_EVENT = "other event"
_PLACE = ("who", "session", "time", "step", "at")
_OF_URLS = ("host", "query", "fragment", "method")
_OPTIONAL = ("visitor", "user", "session", "event_id", "step", "agent", *_OF_URLS)


@dataclass(frozen=True)
class Sightings:
    """What a chunk shows about the whole input."""

    ledger: Ledger
    sites: list[str]
    parameters: pl.DataFrame
    date_orders: Counter[str]
    page_views: int
    logins: pl.DataFrame


@dataclass(frozen=True)
class Events:
    packed: bytes
    findings: Sightings

    def __sizeof__(self) -> int:
        return len(self.packed)


def pack(events: pl.DataFrame) -> bytes:
    """Compressed, events take a twentieth of their lines' memory, and can be spilled."""
    return events.write_ipc(None, compression="zstd").getvalue()


def unpack(packed: bytes) -> pl.DataFrame:
    return pl.read_ipc(io.BytesIO(packed))


def read_events(
    layout: Layout, number: int, options: Options, assumed: Learned, chunk: Chunk
) -> Events:
    """The events in a chunk of the input with this `number`."""
    rows, ledger = layout.rows(chunk)
    rows = ledger.reject(rows, "it does not fit the format", pl.col(DAMAGED))
    rows = rows.with_columns(
        *(pl.lit(None, pl.String).alias(role) for role in _OPTIONAL if role not in rows),
        at=pl.col(LINE).cast(pl.Int64) + ((number << POSITION_BITS) + chunk.offset),
    )
    rows = identity.with_plain_spaces(rows)
    logins = identity.logins(rows)
    if layout.skipped:
        if "aliases" in layout.roles:
            logins = logins.vstack(identity.logins(identity.aliases(rows.filter(SKIPPED))))
        rows = ledger.drop(rows, "no visitor's doing", pl.col(SKIPPED))
    page_views = count_page_views(rows, layout)
    others = None
    if layout.roles.keys() & {"event", "kind"}:
        rows, others = _chosen_events(rows, layout, options, bool(assumed.page_views_only), ledger)
    rows = _pages(rows, layout, options, ledger)
    rows, date_orders = _placed(rows, layout, options, assumed, ledger)
    events = rows.select(
        *_PLACE, "visitor", "event_id", "site", "path", "query", "fragment",
        *(KEPT + name for name in layout.kept), *_derived(rows, layout),
    )  # fmt: skip
    sites = events["site"].drop_nulls().unique().to_list()
    parameters = routing.count_parameters(events)
    if others is not None and len(others):  # they are in the account already
        unheeded = replace(ledger, dropped=Counter(), unreadable=[])
        others, _ = _placed(others, layout, options, assumed, unheeded)
        others = others.select(*_PLACE, pl.col("event").alias(OTHER_EVENT)).drop_nulls(OTHER_EVENT)
        events = pl.concat([events, others], how="diagonal")
    findings = Sightings(ledger, sites, parameters, date_orders, page_views, logins)
    return Events(pack(events), findings)


def count_page_views(rows: pl.DataFrame, layout: Layout) -> int:
    if "page" not in rows or not layout.roles.keys() & {"event", "kind"}:
        return 0
    return rows.filter(_is_view(layout) & pl.col("page").is_not_null()).height


def _is_view(layout: Layout) -> pl.Expr:
    if "kind" not in layout.roles:
        return pl.col("event").str.strip_chars().str.contains(PAGE_VIEW)
    view = layout.vendor and layout.vendor.view
    return pl.col("kind").str.strip_chars().str.contains(f"(?i)^({view})$" if view else PAGE_VIEW)


def _chosen_events(
    rows: pl.DataFrame, layout: Layout, options: Options, views_only: bool, ledger: Ledger
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The events that count, and the others that are no page views.

    A page view is known by its page. An analytics export's other events go by their names.
    """
    event, page, view = pl.col("event"), pl.col("page"), pl.col("view")
    names = [role for role in ("event", "kind") if role in layout.roles]
    rows = rows.with_columns(view=_is_view(layout).fill_null(True), event=pl.coalesce(names))
    if "screen" in layout.roles:
        rows = rows.with_columns(
            page=pl.coalesce(pl.when(pl.col("kind") == "screen").then("screen"), page)
        )
    counts = view if views_only and not options.events else pl.lit(True)
    if options.events and "all" not in options.events:
        with_views = "kind" in names and pl.Series(options.events).str.contains(PAGE_VIEW).any()
        counts = event.is_in(options.events).fill_null(False) | (view & with_views)
    rows = rows.with_columns(counts=counts)
    others = rows.filter(~pl.col("counts") & ~view)
    rows = ledger.drop(rows, OTHER_EVENT, ~pl.col("counts"))
    if options.page_column or (views_only and not options.events):
        return rows, others
    by_name = ~view if (layout.vendor and layout.vendor.roles) or views_only else pl.lit(False)
    named = pl.when(by_name | page.is_null()).then(event).otherwise(page)
    return rows.with_columns(page=named), others


def _placed(
    rows: pl.DataFrame, layout: Layout, options: Options, assumed: Learned, ledger: Ledger
) -> tuple[pl.DataFrame, Counter[str]]:
    """The rows of people, each with who it is and when."""
    if not options.keep_bots and "agent" in layout.roles:
        rows = ledger.drop(rows, "bot", pl.lit(per_distinct(rows["agent"], are_bots)["bot"]))
    # `who` is a hash of the visitor. An address goes no further, unless it is asked for.
    visitor = identity.by_address(rows) if layout.by_address else pl.coalesce("visitor", "user")
    rows, visitor = rows.with_columns(visitor=visitor), pl.col("visitor")
    hidden = layout.by_address and not options.keep_visitors
    rows = rows.with_columns(
        who=pl.when(visitor.is_not_null()).then(visitor.hash()),
        visitor=pl.lit(None, pl.String) if hidden else visitor,
    )
    rows = ledger.drop(rows, "no visitor", pl.col("who").is_null() & pl.col("session").is_null())
    return _timed(rows, layout, options, assumed, ledger)


def _derived(rows: pl.DataFrame, layout: Layout) -> list[pl.Series]:
    derive = {"device": origins.devices, "source": origins.referring_hosts}
    return [
        per_distinct(rows[origins.ROLE_BEHIND[name]], derive[name])[name].alias(KEPT + name)
        for name in layout.derived
    ]


def _pages(rows: pl.DataFrame, layout: Layout, options: Options, ledger: Ledger) -> pl.DataFrame:
    targets = [role for role in ("request", "page") if role in layout.roles]
    target = rows.select(pl.coalesce(targets)).to_series()
    parts = per_distinct(target, partial(_url_parts, served=layout.served))
    rows = rows.with_columns(parts.rename({"query": "own query", "fragment": "own fragment"}))
    if layout.log or "request" in layout.roles or "status" in layout.roles:
        nothing = pl.col("path").is_null() | (pl.col("path") == "-")
        if layout.log or "request" in layout.roles:
            nothing |= ~pl.col("is_url") & pl.col("verb").is_null()
        rows = ledger.drop(rows, NO_REQUEST, nothing)
    rows = ledger.drop(rows, "no page", pl.col("path").is_null())
    method = pl.coalesce("verb", pl.col("method").str.to_uppercase())
    methods = [name.upper() for name in options.methods]
    if "ALL" not in methods:
        rows = ledger.drop(rows, "method", ~method.is_in(methods))
    if "status" in layout.roles:
        rows = ledger.drop(rows, "status", ~_succeeded(pl.col("status"), method, options))
    if not (options.keep_assets or "event" in rows):
        rows = ledger.drop(rows, "asset", pl.col("asset"))
    host = rows.select(pl.coalesce("authority", "host")).to_series()
    site = per_distinct(host, lambda hosts: pl.select(site=urls.site_name(pl.lit(hosts))))
    on_url = pl.when("is_url")
    return rows.with_columns(
        site=on_url.then(site["site"]),
        query=on_url.then(pl.coalesce("own query", pl.col("query").str.strip_prefix("?"))),
        fragment=on_url.then(pl.coalesce("own fragment", "fragment")),
    )


def _url_parts(targets: pl.Series, served: bool) -> pl.DataFrame:
    asset = pl.col("is_url") & urls.is_asset(pl.col("path"), served)
    return urls.split_urls(targets).with_columns(asset=asset)


def _succeeded(status: pl.Expr, method: pl.Expr, options: Options) -> pl.Expr:
    if options.statuses is None:
        # A form that is accepted redirects, as after a login or a checkout.
        redirected = (method == "POST").fill_null(False) & status.str.contains("^30[23]")
        return status.str.contains("^(2[0-9]{2}|304)") | redirected
    codes = [re.sub("all", "", code).replace("x", ".") for code in options.statuses]
    return status.str.contains(f"^({'|'.join(codes)})")


def _timed(
    rows: pl.DataFrame, layout: Layout, options: Options, assumed: Learned, ledger: Ledger
) -> tuple[pl.DataFrame, Counter[str]]:
    if not layout.timed:
        rows = ledger.drop(rows, "no session", pl.col("session").is_null())
        return rows.with_columns(time=pl.lit(None, pl.Int64)), Counter()
    parse = partial(
        parse_times,
        day_first=assumed.date_order == "day-first",
        timezone=layout.timezone or options.timezone,
        serial_days=layout.serial_days,
    )
    text = rows.select(time_pieces.time_text(layout.roles)).to_series()
    rows = rows.with_columns(per_distinct(text, parse))
    rows = rows.with_columns(pl.col("time") + time_pieces.time_offset(layout.roles))
    orders = Counter(dict(rows["order"].drop_nulls().value_counts().rows()))
    rows = ledger.reject(rows, "its time is missing or not understood", pl.col("time").is_null())
    return ledger.drop(rows, "outside the period", outside_period(pl.col("time"), options)), orders
