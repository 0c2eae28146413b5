"""The tasks of reading: chunks to events, events to their visitor's part, parts to sessions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from operator import getitem, ne
from typing import Any

from dask.delayed import Delayed

from dask_seqclust.errors import InputError
from dask_seqclust.runtime.tasks import TaskGroup, gather, thread_count
from dask_seqclust.sessions.read import sessionize
from dask_seqclust.sessions.read.account import Ledger, settle
from dask_seqclust.sessions.read.batches import SessionBatch, join_batches
from dask_seqclust.sessions.read.events import Events, Sightings, read_events
from dask_seqclust.sessions.read.fields import identity
from dask_seqclust.sessions.read.inputs import Input, start_reading
from dask_seqclust.sessions.read.options import Learned, Options
from dask_seqclust.sessions.read.pages import routing

# The shuffle has a task for each dealer and part, so both are kept few.
_MOST_PARTS = 512
_PARTS_PER_DEALER = 8


@dataclass(frozen=True)
class Reading:
    """Sessions whose pages are not yet grouped, with an account of the lines."""

    batch: SessionBatch
    account: dict[str, Any]
    learned: Learned


def read_ready(inputs: Sequence[Input], options: Options, learned: Learned) -> Reading:
    readers = [partial(e.layout.ready, e.layout, options) for e in inputs if e.layout.ready]
    tasks = start_reading("read-sessions", inputs, readers)
    results = [result for results in gather(tasks, "Reading") for result in results]
    account = _settled([ledger for _, ledger in results], inputs)
    return Reading(inputs[0].layout.join([part for part, _ in results]), account, learned)


def read_logs(inputs: Sequence[Input], options: Options, learned: Learned) -> Reading:
    """Read on assumptions that the first lines suggest, and again if the whole belies them."""
    views_only = learned.page_views_only
    assumed = replace(learned, date_order=options.date_order or learned.date_order)
    if views_only is None:
        assumed = replace(assumed, page_views_only=any(e.layout.has_page_views for e in inputs))
    parsed, findings = _parse(inputs, options, assumed)
    orders = sum((found.date_orders for found in findings), Counter[str]())
    proved = options.date_order or _proved_order(orders, inputs)
    shown = replace(assumed, date_order=proved or assumed.date_order)
    if views_only is None and any(found.page_views for found in findings):
        shown = replace(shown, page_views_only=True)
    if len({(x.page_views_only, x.date_order == "day-first") for x in (shown, assumed)}) > 1:
        parsed, findings = _parse(inputs, options, shown)
    if shown.date_order or not orders["either"]:
        return _sessions(inputs, parsed, findings, options, shown)
    return _whichever_date_order(inputs, options, shown)


def _proved_order(orders: Counter[str], inputs: Sequence[Input]) -> str | None:
    proofs = [order for order in ("day-first", "month-first") if orders[order]]
    if len(proofs) > 1:
        raise InputError(
            f"{inputs[0].layout.name}: some dates have the day first and some the month; "
            "spell them alike, or choose with --date-order"
        )
    return proofs[0] if proofs else None


def _whichever_date_order(inputs: Sequence[Input], options: Options, learned: Learned) -> Reading:
    """The sessions without their dates, if they are the same whether day or month is first."""
    ambiguity = InputError(
        f"{inputs[0].layout.name}: day and month cannot be told apart in dates like 03/04/2026, "
        "and the sessions depend on it; give --date-order=day-first or month-first"
    )
    if options.since or options.until:
        raise ambiguity
    readings = []
    for order in ("day-first", "month-first"):
        assumed = replace(learned, date_order=order)
        reading = _sessions(inputs, *_parse(inputs, options, assumed), options, assumed)
        readings.append(reading.batch.sorted_by("at"))
    one, other = readings
    if any(map(ne, one.sessions(), other.sessions())) or len(one.rows) != len(other.rows):
        raise ambiguity
    same_lengths = one.table["duration"].equals(other.table["duration"])
    one = replace(one, table=one.table.drop(["start"] if same_lengths else ["start", "duration"]))
    note = (
        "Day and month cannot be told apart. The sessions are the same either way, "
        "but their starts are left out; --date-order gives them."
    )
    one = replace(one, notes=(*one.notes, note))
    return Reading(one, reading.account, replace(reading.learned, date_order=None))


def _parse(
    inputs: Sequence[Input], options: Options, assumed: Learned
) -> tuple[list[Delayed], list[Sightings]]:
    assumed = Learned(page_views_only=assumed.page_views_only, date_order=assumed.date_order)
    readers = [
        partial(read_events, entry.layout, number, options, assumed)
        for number, entry in enumerate(inputs)
    ]
    parsed = start_reading("read-events", inputs, readers)
    count = TaskGroup("count-lines")
    findings = gather([count.call(_findings, task) for task in parsed], "Reading")
    return parsed, [found for some in findings for found in some]


def _findings(chunks: Sequence[Events]) -> list[Sightings]:
    return [chunk.findings for chunk in chunks]


def _sessions(
    inputs: Sequence[Input],
    parsed: list[Delayed],
    findings: Sequence[Sightings],
    options: Options,
    learned: Learned,
) -> Reading:
    ledgers = [found.ledger for found in findings]
    _settled(ledgers, inputs)
    events = sum(ledger.read - ledger.dropped.total() for ledger in ledgers)
    sites = sorted({site for found in findings for site in found.sites})
    if learned.routes is None:
        routes = routing.learn_routes([found.parameters for found in findings], events)
        learned = replace(learned, sites=sites, routes=routes)
    routed = Learned(learned.sites, learned.routes)
    naming = partial(routing.name_pages, options=options, learned=routed, sites=len(sites))
    links = identity.links([found.logins for found in findings])
    count = min(ceil(events / sessionize.PART_EVENTS), _MOST_PARTS)
    deal, pick, cut = map(TaskGroup, ("deal-events", "pick-events", "make-sessions"))
    dealers = min(count, max(thread_count(), count // _PARTS_PER_DEALER))
    step = ceil(len(parsed) / dealers)
    dealt = [
        deal.call(sessionize.deal, parsed[at : at + step], naming, links, count)
        for at in range(0, len(parsed), step)
    ]
    by_address = all(entry.layout.by_address for entry in inputs)
    parts = [[pick.call(getitem, hand, number) for hand in dealt] for number in range(count)]
    tasks = [cut.call(sessionize.make_sessions, part, options.gap, by_address) for part in parts]
    results = [result for result in gather(tasks, "Making sessions") if result]
    for _, duplicates in results:
        ledgers[-1].dropped += duplicates
    batch = join_batches([batch for batch, _ in results]).sorted_by("start", "at")
    return Reading(batch, _settled(ledgers, inputs), learned)


def _settled(ledgers: Sequence[Ledger], inputs: Sequence[Input]) -> dict[str, Any]:
    if not ledgers:
        raise InputError(f"{inputs[0].layout.name}: the input is empty")
    remedy = "see --log-format" if inputs[0].layout.log else "mend or remove those lines"
    return settle(ledgers, remedy)
