"""Adds the /seqclust page to Dask's dashboard, where it shows what jobs have logged."""

from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary, proxy

import msgspec
from distributed import Client, Scheduler

from dask_seqclust.files.locations import cause, redacted
from dask_seqclust.runtime import internals
from dask_seqclust.runtime.dashboard.board import PAGE, Board, Posting, encoded
from dask_seqclust.runtime.stages import JobState

_MOST_JOBS = 8
_DASKS_PAGES = ("status", "workers", "tasks", "profile")
_boards: WeakKeyDictionary[Scheduler, Board] = WeakKeyDictionary()
_notes: WeakKeyDictionary[Client, str] = WeakKeyDictionary()


def announce(client: Client) -> str:
    """Put up the page, and return a line on where to find it. No job fails for lack of it."""
    if client not in _notes:
        try:
            base = _base_url(client, *client.run_on_scheduler(_mount))
            _notes[client] = f"Dashboard: {base}/status (this job: {base}/{PAGE})"
        except Exception as error:
            _notes[client] = f"Dashboard: no /{PAGE} page ({cause(error)})"
    return _notes[client]


def log(client: Client, job: JobState) -> None:
    """As one text, since the scheduler keeps a topic's last thousand events."""
    client.log_event(PAGE, (job.name, client.id, encoded(job)))


def let_viewers_catch_up(client: Client) -> None:
    """Wait until each open page has drawn the last state, if the scheduler closes with `client`."""
    if client.cluster and client.status == "running":
        with suppress(Exception):  # the job may have failed for what is wrong there
            client.run_on_scheduler(_caught_up)


async def _caught_up(dask_scheduler: Scheduler) -> None:
    await _boards[dask_scheduler].caught_up()


def _base_url(client: Client, host: str, port: int) -> str:
    link = urlsplit(client.dashboard_link)
    # Dask names the scheduler's host even where the dashboard listens on loopback alone.
    if host == "127.0.0.1" and link.port == port:
        link = link._replace(netloc=f"{host}:{port}")
    return redacted(link.geturl()).removesuffix("/status")


def _postings(scheduler: Scheduler) -> list[Posting]:
    last = {name: (client, state) for _, (name, client, state) in scheduler.get_events(PAGE)}
    return [
        Posting(name, client in scheduler.clients, msgspec.Raw(state))
        for name, (client, state) in list(last.items())[-_MOST_JOBS:]
    ]


def _mount(dask_scheduler: Scheduler) -> tuple[str, int]:
    """Runs on the scheduler. Returns the address that its dashboard listens on."""
    if dask_scheduler not in _boards:
        board = Board(partial(_postings, proxy(dask_scheduler)), _DASKS_PAGES)
        internals.add_routes(dask_scheduler, board.routes)
        internals.add_to_menu(dask_scheduler, PAGE)
        _boards[dask_scheduler] = board
    return internals.dashboard_address(dask_scheduler)
