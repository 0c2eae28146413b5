"""Brings each visitor's events together, and cuts them into sessions."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Literal

import polars as pl

from dask_seqclust.sessions.read.batches import SessionBatch
from dask_seqclust.sessions.read.events import OTHER_EVENT, POSITION_BITS, Events, pack, unpack
from dask_seqclust.sessions.read.fields import identity
from dask_seqclust.sessions.read.fields.time_pieces import is_undated, over_midnight
from dask_seqclust.sessions.read.layout import KEPT

PART_EVENTS = 200_000  # under 100 MB while they are sorted
ONWARD = "onward referrer"  # that of a session's second page
_ORDER = ("session", "owner", "time", "step", "at")
_SESSION, _TIME = pl.col("session"), pl.col("time")
_ANOTHER = pl.any_horizontal(pl.col(c).ne_missing(pl.col(c).shift()) for c in ("session", "owner"))
_URL = ["site", "path", "query", "fragment"]
Naming = Callable[[pl.DataFrame], pl.Series]  # from the parts of URLs to pages, before grouping


def deal(
    parsed: Sequence[Sequence[Events]], naming: Naming, links: pl.DataFrame, count: int
) -> list[list[bytes]]:
    """Name the events' pages, and deal them into `count` parts that share no session."""
    parts: list[list[bytes]] = [[] for _ in range(count)]
    key = pl.when(_SESSION.is_null()).then("who").otherwise(_SESSION.hash())
    for events in _handfuls(chain.from_iterable(parsed)):
        named = _named(identity.linked(events, links), naming).with_columns(part=key % count)
        for (number,), part in named.partition_by("part", as_dict=True, include_key=False).items():
            parts[number].append(pack(part))
    return parts


def make_sessions(
    dealt: Sequence[Sequence[bytes]], gap: float, by_address: bool
) -> tuple[SessionBatch, Counter[str]] | None:
    """The sessions of one part, and how many of its events were duplicates of either kind."""
    if not any(dealt):
        return None
    events = over_midnight(pl.concat(map(unpack, chain.from_iterable(dealt)), how="diagonal"))
    pause, others = gap * 60e6, None
    events = events.with_columns(owner=_owner(events, pause, by_address))
    if OTHER_EVENT in events:
        others = events.drop_nulls(OTHER_EVENT).select(*_ORDER, OTHER_EVENT)
        events = events.filter(pl.col(OTHER_EVENT).is_null()).drop(OTHER_EVENT)
    if events.is_empty():
        return None
    events, duplicates = _once_each(_in_order(events))
    paused = _SESSION.is_null() & (_TIME.diff() > pause)
    events = events.with_columns(number=(_ANOTHER | paused).fill_null(True).cum_sum())
    firsts = ["who", "visitor", *(name for name in events.columns if name.startswith(KEPT))]
    onward = [pl.col(KEPT + "source").get(1, null_on_oob=True).alias(ONWARD)]
    table = events.group_by("number", maintain_order=True).agg(
        _SESSION.first(),
        pl.col(firsts).first(ignore_nulls=True),
        pl.col("at").min(),
        *(onward if KEPT + "source" in events else ()),
        start=_TIME.first(),
        duration=(_TIME.last() - _TIME.first()) / 1e6,
        length=pl.len(),
    )
    table = table.with_columns(pl.when(~is_undated(pl.col("start"))).then("start"))
    if others is not None:
        among = _among_pages(others, events, pause)
        table = table.join(among, on="number", how="left", maintain_order="left")
    batch = SessionBatch.of(events["page"], table["length"], table.drop("number", "length"))
    return batch, duplicates


def _in_order(events: pl.DataFrame) -> pl.DataFrame:
    keys = [key for key in _ORDER if events[key].is_not_null().any()]
    return events.sort(keys, maintain_order=True)


def _owner(events: pl.DataFrame, pause: float, by_address: bool) -> pl.Expr:
    """The visitor, or null where the session's id is enough.

    Users can share a session id that is a count or a time. But an address may change within a
    session, and a user's id may appear or change at a login.
    """
    who = pl.col("who")
    if by_address or events["session"].is_null().all():
        return pl.when(_SESSION.is_null()).then(who)
    pages = events.filter(pl.col(OTHER_EVENT).is_null()) if OTHER_EVENT in events else events
    visitors = pages.drop_nulls(["session", "who"]).group_by("session", "who")
    stays = visitors.agg(first=_TIME.min(), last=_TIME.max()).filter(_SESSION.is_duplicated())
    between = pl.col("first").max() - pl.col("last").min()
    login = (pl.len() == 2) & (between > 0) & (between <= pause)
    ids = stays.group_by("session").agg(login=login.fill_null(False))
    named = _SESSION.str.contains("[A-Za-z]") & (pl.col("login") | (_SESSION.str.len_bytes() >= 16))
    return pl.when(
        _SESSION.is_null() | _SESSION.is_in(ids.filter(~named)["session"].implode())
    ).then(who)


def _once_each(events: pl.DataFrame) -> tuple[pl.DataFrame, Counter[str]]:
    """Without events that an export repeats under one id, or that several files hold."""
    duplicates, file = Counter[str](), pl.col("at") // 2**POSITION_BITS
    same_time = ~_ANOTHER & (_TIME.shift() == _TIME)
    if events.select((same_time & (file != file.shift())).any()).item():
        event = pl.struct("session", "owner", "time", "step", "page").hash()
        events = events.with_columns(event=event, file=file)
        # A file's own repeats are reloads, so its second copy answers only to another's second.
        copy = pl.int_range(pl.len()).over("event", "file")
        once = events.filter(_TIME.is_null() | pl.struct("event", copy).is_first_distinct())
        duplicates["duplicate in another file"], events = len(events) - len(once), once
    if events["event_id"].is_not_null().any():
        first = pl.struct("session", "owner", "event_id", "page").is_first_distinct()
        once = events.filter(pl.col("event_id").is_null() | first)
        duplicates["duplicate"], events = len(events) - len(once), once
    return events, duplicates


def _among_pages(others: pl.DataFrame, pages: pl.DataFrame, pause: float) -> pl.DataFrame:
    """By session `number`, the `events`: each goes with the page before it, or else the next."""
    number, page = pl.col("number"), pl.col("page")
    pages = pages.select(*_ORDER, "number", after=pl.int_range(1, pl.len() + 1).over("number"))
    rows = _in_order(pl.concat([pages, others], how="diagonal"))
    rows = rows.with_columns(visit=_ANOTHER.fill_null(True).cum_sum(), page=number.is_not_null())

    def beside(way: Literal["forward", "backward"]) -> pl.Expr:
        visit, time = (pl.when(page).then(c).fill_null(strategy=way) for c in ("visit", "time"))
        near = _SESSION.is_not_null() | ((_TIME - time).abs() <= pause)
        return pl.when((visit == pl.col("visit")) & near).then(number.fill_null(strategy=way))

    placed = rows.select(
        name=OTHER_EVENT,
        number=pl.coalesce(beside("forward"), beside("backward")),
        after=pl.when(beside("forward").is_not_null())
        .then(pl.col("after").forward_fill())
        .otherwise(0),
    )
    firsts = placed.drop_nulls().unique(["number", "name"], keep="first", maintain_order=True)
    return firsts.group_by("number").agg(events=pl.struct("name", "after"))


def _handfuls(chunks: Iterable[Events]) -> Iterator[pl.DataFrame]:
    """Chunks joined up to a part's size, since one task may have read a whole huge archive."""
    held: list[pl.DataFrame] = []
    for chunk in chunks:
        held.append(unpack(chunk.packed))
        if sum(map(len, held)) >= PART_EVENTS:
            yield pl.concat(held, how="diagonal")
            held = []
    if held:
        yield pl.concat(held, how="diagonal")


def _named(events: pl.DataFrame, naming: Naming) -> pl.DataFrame:
    url = events.select(pl.struct(_URL).hash()).to_series()
    firsts = url.arg_unique()
    pages = naming(events[firsts, _URL])
    return events.drop(_URL).with_columns(
        page=url.replace_strict(url[firsts], pages).cast(pl.String)
    )
