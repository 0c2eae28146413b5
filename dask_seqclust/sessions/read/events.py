"""Turns a chunk's rows into the events that count."""

import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import partial

import polars as pl

from dask_seqclust.files.chunks import Chunk
from dask_seqclust.files.tables import DAMAGED, LINE
from dask_seqclust.sessions.read.account import NO_REQUEST, Ledger
from dask_seqclust.sessions.read.distinct import per_distinct
from dask_seqclust.sessions.read.fields import addresses
from dask_seqclust.sessions.read.fields.bots import are_bots
from dask_seqclust.sessions.read.fields.times import CLOCK, outside_period, parse_times
from dask_seqclust.sessions.read.layout import KEPT, Layout
from dask_seqclust.sessions.read.options import Learned, Options
from dask_seqclust.sessions.read.pages import routing, urls

PAGE_VIEW = (
    r"(?i)^(\[amplitude\] |\$mp_web_|\$)?"
    r"((page|screen)[ _-]?view(ed)?|view(ed)?[ _-](page|screen)|loaded a page|page)$"
)
_OPTIONAL = ("visitor", "session", "event_id", "host", "query", "fragment", "method", "agent")
_NO_VALUE = ["", "-", "\\N", "(not set)"]
_POSITION_BITS = 42  # an input's own bytes or rows; the bits above count the inputs


@dataclass(frozen=True)
class Sightings:
    """What a chunk shows about the whole input."""

    ledger: Ledger
    sites: list[str]
    parameters: pl.DataFrame
    date_orders: Counter[str]
    page_views: int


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
    rows = rows.with_columns(pl.lit(None, pl.String).alias(r) for r in _OPTIONAL if r not in rows)
    if "event" in layout.roles:
        view = pl.col("event").str.contains(PAGE_VIEW)
        page_views = rows.filter(view & pl.col("page").is_not_null()).height
        rows = _chosen_events(rows, layout, options, bool(assumed.page_views_only), ledger)
    else:
        page_views = 0
    rows = _pages(rows, layout, options, ledger)
    if not options.keep_bots and "agent" in layout.roles:
        rows = ledger.drop(rows, "bot", pl.lit(per_distinct(rows["agent"], are_bots)["bot"]))
    rows = _with_visitors(rows, layout, options)
    rows = ledger.drop(rows, "no visitor", pl.col("who").is_null() & pl.col("session").is_null())
    rows, date_orders = _timed(rows, layout, options, assumed, ledger)
    step = pl.col("step").cast(pl.Int64, strict=False) if "step" in layout.roles else None
    events = rows.select(
        "who", "visitor", "session", "event_id", "time", "site", "path", "query", "fragment",
        *(KEPT + name for name in layout.kept),
        step=pl.lit(None, pl.Int64) if step is None else step,
        at=pl.col(LINE).cast(pl.Int64) + ((number << _POSITION_BITS) + chunk.offset),
    )  # fmt: skip
    sites = events["site"].drop_nulls().unique().to_list()
    parameters = routing.count_parameters(events)
    return Events(pack(events), Sightings(ledger, sites, parameters, date_orders, page_views))


def _chosen_events(
    rows: pl.DataFrame, layout: Layout, options: Options, views_only: bool, ledger: Ledger
) -> pl.DataFrame:
    """A page view is known by its page. An analytics export's other events go by their names."""
    event, page = pl.col("event"), pl.col("page")
    view = event.str.contains(PAGE_VIEW).fill_null(True)
    if options.events and "all" not in options.events:
        rows = ledger.drop(rows, "other event", ~event.is_in(options.events).fill_null(False))
    elif views_only and not options.events:
        return ledger.drop(rows, "other event", ~view)
    if options.page_column:
        return rows
    by_name = ~view if layout.vendor or views_only else pl.lit(False)
    return rows.with_columns(page=pl.when(by_name | page.is_null()).then(event).otherwise(page))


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
    if not (options.keep_assets or "event" in layout.roles):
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


def _with_visitors(rows: pl.DataFrame, layout: Layout, options: Options) -> pl.DataFrame:
    """`who` is a hash of the visitor. An address goes no further, unless it is asked for."""

    def given(role: str, *placeholders: str) -> pl.Expr:
        return pl.when(~pl.col(role).is_in([*_NO_VALUE, *placeholders])).then(pl.col(role))

    visitor = given("visitor")
    if layout.by_address:
        found = [
            per_distinct(rows[role], addresses.client_addresses)["address"]
            for role in ("forwarded", "client")
            if role in layout.roles
        ]
        address = pl.coalesce(found)
        visitor = pl.coalesce(pl.format("{} {}", address, given("agent")), address)
    rows = rows.with_columns(visitor=visitor, session=given("session", "-1"))  # Amplitude's "none"
    visitor = pl.col("visitor")
    hidden = layout.by_address and not options.keep_visitors
    return rows.with_columns(
        who=pl.when(visitor.is_not_null()).then(visitor.hash()),
        visitor=pl.lit(None, pl.String) if hidden else visitor,
    )


def _timed(
    rows: pl.DataFrame, layout: Layout, options: Options, assumed: Learned, ledger: Ledger
) -> tuple[pl.DataFrame, Counter[str]]:
    if "time" not in layout.roles:
        rows = ledger.drop(rows, "no session", pl.col("session").is_null())
        return rows.with_columns(time=pl.lit(None, pl.Int64)), Counter()
    text = pl.col("time")
    if "date" in layout.roles:
        day = pl.col("date").str.replace(r"[ T]00:00(:00(\.0+)?)?$", "")
        clock = text.str.extract(CLOCK)
        text = pl.when(clock.is_null()).then(text).otherwise(pl.format("{} {}", day, clock))
    parse = partial(
        parse_times,
        day_first=assumed.date_order == "day-first",
        timezone=layout.timezone or options.timezone,
        serial_days=layout.serial_days,
    )
    rows = rows.with_columns(per_distinct(rows.select(text).to_series(), parse))
    orders = Counter(dict(rows["order"].drop_nulls().value_counts().rows()))
    rows = ledger.reject(rows, "its time is missing or not understood", pl.col("time").is_null())
    return ledger.drop(rows, "outside the period", outside_period(pl.col("time"), options)), orders
