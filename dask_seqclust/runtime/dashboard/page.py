"""Adds the live /seqclust page to Dask's dashboard. It leans on internals, so it fails softly.

Jobs feed the page through `events.publish`. The page polls for plain JSON, which needs neither
Bokeh in the scheduler nor a WebSocket through a proxy.
"""

import json
import math
import sys
import time
import weakref
from contextlib import suppress
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from distributed import Client, Scheduler, SchedulerPlugin
from distributed.diagnostics.task_stream import TaskStreamPlugin
from tornado import web

from dask_seqclust.files.locations import cause, redacted

PAGE = EVENT_TOPIC = "seqclust"
_served: "weakref.WeakSet[Client]" = weakref.WeakSet()


def announce(client: Client) -> str:
    """Put up an empty page, and return a line on where to find it."""
    _served.add(client)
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


def ensure_page(client: Client) -> None:
    """Put up the page, the first time that a library caller's client has something to show."""
    if client not in _served:
        announce(client)


class JobProgress(SchedulerPlugin):
    """Sums up the events of the latest job. The scheduler's own log keeps only the last few."""

    name = "seqclust-progress"

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.rounds: list[tuple[int, float]] = []
        self.queries: dict[str, Any] | None = None
        self._begin([], 0, 0)

    def _begin(self, edges: list[int], pairs: int, cells: int) -> None:
        self.matrix = uuid4().hex
        self.edges, self.pairs, self.cells = edges, pairs, cells
        self.blocks: dict[tuple[int, int], None] = {}  # in order of arrival
        self.pairs_done = self.cells_done = 0
        self.started = self.latest = time.monotonic()

    def log_event(self, topic: str, msg: Any) -> None:
        if topic == EVENT_TOPIC:
            with suppress(KeyError, TypeError, ValueError):
                self._record(msg)

    def _record(self, event: dict[str, Any]) -> None:
        match event["kind"]:
            case "matrix":
                self._begin([*map(int, event["edges"])], int(event["pairs"]), int(event["cells"]))
            case "block" if (place := (int(event["row"]), int(event["column"]))) not in self.blocks:
                self.pairs_done += int(event["pairs"])
                self.cells_done += int(event["cells"])
                self.blocks[place] = None
                self.latest = time.monotonic()
            case "round" if _is_number(event["loss"]):
                number = int(event["number"])
                if self.rounds and number <= self.rounds[-1][0]:  # another search has begun
                    self.rounds = []
                self.rounds.append((number, float(event["loss"])))
            case "queries":
                scores = dict(event.get("scores") or {}).items()
                self.queries = {
                    "done": int(event["done"]),
                    "total": int(event["total"]),
                    "scores": {str(method): ari for method, ari in scores if _is_number(ari)},
                }

    def snapshot(self, matrix: str, known: int) -> dict[str, Any]:
        """The state, without the first `known` blocks if the page has those of this matrix."""
        elapsed = self.latest - self.started
        measured = self.cells_done > 0 and elapsed > 0
        # Long sessions make some blocks far dearer, so the time left goes by cells, not pairs.
        left = max(0, self.cells - self.cells_done)
        return {
            "matrix": self.matrix,
            "edges": self.edges,
            "blocks": list(self.blocks)[known if matrix == self.matrix else 0 :],
            "pairs": self.pairs,
            "pairs_done": self.pairs_done,
            "pairs_per_second": self.pairs_done / elapsed if measured else None,
            "seconds_left": elapsed * left / self.cells_done if measured else None,
            "rounds": self.rounds,
            "queries": self.queries,
        }


def _is_number(value: object) -> bool:
    """JSON has no NaN."""
    return isinstance(value, int | float) and math.isfinite(value)


class _Page(web.RequestHandler):
    def get(self) -> None:
        self.write((files(__package__) / "dashboard.html").read_bytes())


class _State(web.RequestHandler):
    def initialize(self, progress: JobProgress) -> None:
        self.progress = progress

    def get(self) -> None:
        known = self.get_argument("known", "")
        state = self.progress.snapshot(
            self.get_argument("matrix", ""), int(known) if known.isdecimal() else 0
        )
        self.set_header("Content-Type", "application/json")
        self.set_header("Cache-Control", "no-store")
        self.write(json.dumps(state))


def _mount(dask_scheduler: Scheduler) -> tuple[str, int]:
    """Runs on the scheduler. Returns the address that its dashboard listens on."""
    progress = dask_scheduler.plugins.get(JobProgress.name)
    if isinstance(progress, JobProgress):
        progress.clear()
    else:
        progress = JobProgress()
        # Any prefix is matched, as the scheduler does not keep the one it was started with.
        routes: Any = [
            (rf".*/{PAGE}", _Page),
            (rf".*/{PAGE}\.json", _State, {"progress": progress}),
        ]
        dask_scheduler.http_application.add_handlers(".*", routes)
        dask_scheduler.add_plugin(progress)
        _add_to_menu(dask_scheduler)
    server: Any = dask_scheduler.http_server
    return server.address, server.port


def _add_to_menu(scheduler: Scheduler) -> None:
    if pages := sys.modules.get("distributed.dashboard.scheduler"):
        with suppress(Exception):
            menu = pages.template_variables(scheduler)["pages"]
            if PAGE not in menu:
                menu.append(PAGE)


def load_on_first_visit(scheduler: Scheduler) -> None:
    """Serve Dask's own pages on a scheduler made without them.

    Importing them takes as long as starting all workers, and most jobs end unwatched.
    """
    with suppress(Exception):
        scheduler.add_plugin(TaskStreamPlugin(scheduler))  # so a late visitor sees past tasks
        scheduler.http_application.add_application(_Loader(scheduler))


class _Loader(web.Application):
    """Asked for each path that nothing else serves. The pages that it adds are asked next."""

    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__()
        self.waiting = [scheduler]

    def find_handler(self, request: Any, **options: Any) -> Any:
        if self.waiting:
            from distributed.dashboard.scheduler import connect

            scheduler = self.waiting.pop()
            connect(scheduler.http_application, scheduler.http_server, scheduler)
            _add_to_menu(scheduler)
        return super().find_handler(request, **options)
