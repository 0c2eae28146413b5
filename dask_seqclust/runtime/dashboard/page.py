"""Serves the live /seqclust page from Dask's dashboard.

The scheduler only hands on the state that a job's client last logged. The page polls for it as
plain JSON, which needs neither Bokeh in the scheduler nor a WebSocket through a proxy.
"""

from importlib.resources import files
from urllib.parse import urlsplit
from weakref import WeakSet

import msgspec
from distributed import Client, Scheduler
from tornado import web

from dask_seqclust.files.locations import cause, redacted
from dask_seqclust.runtime import internals

PAGE = EVENT_TOPIC = "seqclust"
_serving: WeakSet[Scheduler] = WeakSet()


def announce(client: Client) -> str:
    """Put up an empty page, and return a line on where to find it. No job fails for lack of it."""
    try:
        host, port = client.run_on_scheduler(_mount)
        link = urlsplit(client.dashboard_link)
        # Dask names the scheduler's host even where the dashboard listens on loopback alone.
        if host == "127.0.0.1" and link.port == port:
            link = link._replace(netloc=f"{host}:{port}")
        base = redacted(link.geturl()).removesuffix("/status")
    except Exception as error:
        return f"Dashboard: no /{PAGE} page ({cause(error)})"
    return f"Dashboard: {base}/status (this job: {base}/{PAGE})"


class _Page(web.RequestHandler):
    def get(self) -> None:
        self.write((files(__package__) / "dashboard.html").read_bytes())


class _State(web.RequestHandler):
    def initialize(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler

    def get(self) -> None:
        self.set_header("Content-Type", "application/json")
        self.set_header("Cache-Control", "no-store")
        self.write(msgspec.json.encode(self.scheduler.get_events(EVENT_TOPIC)[-1][1]))


def _mount(dask_scheduler: Scheduler) -> tuple[str, int]:
    """Runs on the scheduler. Returns the address that its dashboard listens on."""
    dask_scheduler.log_event(EVENT_TOPIC, {})
    if dask_scheduler not in _serving:
        # Any prefix is matched, as the scheduler does not keep the one it was started with.
        state = (rf".*/{PAGE}\.json", _State, {"scheduler": dask_scheduler})
        internals.add_routes(dask_scheduler, [(rf".*/{PAGE}", _Page), state])
        internals.add_to_menu(dask_scheduler, PAGE)
        _serving.add(dask_scheduler)
    return internals.dashboard_address(dask_scheduler)
