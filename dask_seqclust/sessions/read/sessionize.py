"""Brings each visitor's events together, and cuts them into sessions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

import polars as pl

from dask_seqclust.sessions.read.batches import SessionBatch
from dask_seqclust.sessions.read.events import Events, pack, unpack
from dask_seqclust.sessions.read.layout import KEPT

PART_EVENTS = 200_000  # under 100 MB while they are sorted
_URL = ["site", "path", "query", "fragment"]
Naming = Callable[[pl.DataFrame], pl.Series]  # from the parts of URLs to pages, before grouping


def deal(parsed: Sequence[Sequence[Events]], naming: Naming, count: int) -> list[list[bytes]]:
    """Name the events' pages, and deal them into `count` parts that share no session."""
    parts: list[list[bytes]] = [[] for _ in range(count)]
    key = pl.when(pl.col("session").is_null()).then("who").otherwise(pl.col("session").hash())
    for events in _handfuls(chain.from_iterable(parsed)):
        named = _named(events, naming).with_columns(part=key % count)
        for (number,), part in named.partition_by("part", as_dict=True, include_key=False).items():
            parts[number].append(pack(part))
    return parts


def make_sessions(
    dealt: Sequence[Sequence[bytes]], gap: float, by_address: bool
) -> tuple[SessionBatch, int] | None:
    """The sessions of one part, and how many of its events were duplicates."""
    if not any(dealt):
        return None
    events = pl.concat(map(unpack, chain.from_iterable(dealt)))
    who, session, time = pl.col("who"), pl.col("session"), pl.col("time")
    owner = who
    if events["session"].is_not_null().any():
        # Users can share a session id. But a user who is known only after a login is one user,
        # and an address may change within a session.
        alone = (who.min() == who.max()).over("session") | by_address
        owner = pl.when(session.is_not_null() & alone).then(None).otherwise(who)
    events = events.with_columns(owner=owner)
    keys = ("session", "owner", "time", "step", "at")
    events = events.sort([key for key in keys if events[key].is_not_null().any()])
    before = len(events)
    if events["event_id"].is_not_null().any():
        first = pl.struct("session", "owner", "event_id", "page").is_first_distinct()
        events = events.filter(pl.col("event_id").is_null() | first)
    other = session.ne_missing(session.shift()) | pl.col("owner").ne_missing(
        pl.col("owner").shift()
    )
    paused = session.is_null() & (time.diff() > gap * 60e6)
    events = events.with_columns(number=(other | paused).fill_null(True).cum_sum())
    firsts = ["who", "visitor", *(name for name in events.columns if name.startswith(KEPT))]
    table = events.group_by("number", maintain_order=True).agg(
        session.first(),
        pl.col(firsts).first(ignore_nulls=True),
        pl.col("at").min(),
        start=time.first(),
        duration=(time.last() - time.first()) / 1e6,
        length=pl.len(),
    )
    batch = SessionBatch.of(events["page"], table["length"], table.drop("number", "length"))
    return batch, before - len(events)


def _handfuls(chunks: Iterable[Events]) -> Iterator[pl.DataFrame]:
    """Chunks joined up to a part's size, since one task may have read a whole huge archive."""
    held: list[pl.DataFrame] = []
    for chunk in chunks:
        held.append(unpack(chunk.packed))
        if sum(map(len, held)) >= PART_EVENTS:
            yield pl.concat(held)
            held = []
    if held:
        yield pl.concat(held)


def _named(events: pl.DataFrame, naming: Naming) -> pl.DataFrame:
    url = events.select(pl.struct(_URL).hash()).to_series()
    firsts = url.arg_unique()
    pages = naming(events[firsts, _URL])
    return events.drop(_URL).with_columns(
        page=url.replace_strict(url[firsts], pages).cast(pl.String)
    )
