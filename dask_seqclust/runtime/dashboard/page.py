"""Serves the live /seqclust page from Dask's dashboard.

The scheduler only hands on the states that jobs have logged. A request for them is answered when
they change. That needs no Bokeh in the scheduler, no WebSocket through a proxy, and no timer in
the page, which a browser would slow in a hidden tab.
"""

import asyncio
import time
import zlib
from contextlib import suppress
from importlib.resources import files
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

import msgspec
from distributed import Client, Scheduler
from tornado import web

from dask_seqclust.files.locations import cause, redacted
from dask_seqclust.runtime import internals
from dask_seqclust.runtime.stages import JobState

PAGE = EVENT_TOPIC = "seqclust"
_MOST_JOBS = 8
_GLANCE_SECONDS, _LONGEST_ANSWER_SECONDS, _ABSENCE_SECONDS = 0.05, 10, 3

# For each open page: when it was last heard of, and the version that it has drawn.
_Viewers = dict[str, tuple[float, str]]
_viewers: WeakKeyDictionary[Scheduler, _Viewers] = WeakKeyDictionary()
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
    state = msgspec.json.encode(job.snapshot(), enc_hook=float).decode()
    client.log_event(EVENT_TOPIC, (job.name, client.id, state))


def let_viewers_catch_up(client: Client) -> None:
    """Wait until each open page has drawn the last state, if the scheduler closes with `client`."""
    if client.cluster and client.status == "running":
        with suppress(Exception):  # the job may have failed for what is wrong there
            client.run_on_scheduler(_caught_up)


async def _caught_up(dask_scheduler: Scheduler) -> None:
    viewers, deadline = _viewers.get(dask_scheduler, {}), time.monotonic() + _ABSENCE_SECONDS
    while (now := time.monotonic()) < deadline:
        drawn = {version for heard, version in viewers.values() if now - heard < _ABSENCE_SECONDS}
        if drawn <= {_latest(dask_scheduler)[0]}:
            return
        await asyncio.sleep(_GLANCE_SECONDS)


def _base_url(client: Client, host: str, port: int) -> str:
    link = urlsplit(client.dashboard_link)
    # Dask names the scheduler's host even where the dashboard listens on loopback alone.
    if host == "127.0.0.1" and link.port == port:
        link = link._replace(netloc=f"{host}:{port}")
    return redacted(link.geturl()).removesuffix("/status")


def _latest(scheduler: Scheduler) -> tuple[str, bytes]:
    """A version, and as JSON the last state of each recent job."""
    last = {name: (client, state) for _, (name, client, state) in scheduler.get_events(EVENT_TOPIC)}
    jobs = msgspec.json.encode(
        [
            {"name": name, "connected": client in scheduler.clients, "job": msgspec.Raw(state)}
            for name, (client, state) in list(last.items())[-_MOST_JOBS:]
        ]
    )
    return str(zlib.crc32(jobs)), jobs


class _Page(web.RequestHandler):
    def get(self) -> None:
        page, script = (files(__package__) / f"dashboard.{kind}" for kind in ("html", "js"))
        self.write(page.read_bytes().replace(b"/* dashboard.js */", script.read_bytes()))


class _Jobs(web.RequestHandler):
    def initialize(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler

    async def get(self) -> None:
        viewer, drawn = self.get_argument("viewer", ""), self.get_argument("drawn", "")
        deadline = time.monotonic() + _LONGEST_ANSWER_SECONDS
        version, jobs = _latest(self.scheduler)
        with suppress(asyncio.CancelledError):  # the scheduler is closing
            while viewer:
                _viewers[self.scheduler][viewer] = time.monotonic(), drawn
                if version != drawn or time.monotonic() > deadline:
                    break
                await asyncio.sleep(_GLANCE_SECONDS)
                version, jobs = _latest(self.scheduler)
        self.set_header("Content-Type", "application/json")
        self.set_header("Cache-Control", "no-store")
        self.write(msgspec.json.encode({"version": version, "jobs": msgspec.Raw(jobs)}))


def _mount(dask_scheduler: Scheduler) -> tuple[str, int]:
    """Runs on the scheduler. Returns the address that its dashboard listens on."""
    if dask_scheduler not in _viewers:
        # Any prefix is matched, as the scheduler does not keep the one it was started with.
        jobs = (rf".*/{PAGE}\.json", _Jobs, {"scheduler": dask_scheduler})
        internals.add_routes(dask_scheduler, [(rf".*/{PAGE}", _Page), jobs])
        internals.add_to_menu(dask_scheduler, PAGE)
        _viewers[dask_scheduler] = {}
    return internals.dashboard_address(dask_scheduler)
