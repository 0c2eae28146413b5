"""The /seqclust page, and the states of jobs that it asks for.

A request for states is answered when they change. That needs no Bokeh in the scheduler, no
WebSocket through a proxy, and no timer in the page, which a browser would slow in a hidden tab.
"""

import asyncio
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any

import msgspec
from tornado import web

from dask_seqclust.runtime.stages import JobState

PAGE = "seqclust"
_GLANCE_SECONDS, _LONGEST_ANSWER_SECONDS, _ABSENCE_SECONDS = 0.1, 10, 3


class Posting(msgspec.Struct):
    """A job's last state, and whether its process is still there."""

    name: str
    connected: bool
    job: msgspec.Raw


def encoded(job: JobState) -> str:
    return msgspec.json.encode(job.snapshot(), enc_hook=float).decode()


class Board:
    def __init__(self, postings: Callable[[], list[Posting]], links: Sequence[str] = ()) -> None:
        self.postings, self.links = postings, links
        # For each open page: when it was last heard of, and the version that it has drawn.
        self.viewers: dict[str, tuple[float, str]] = {}

    @property
    def routes(self) -> Any:
        # Any prefix is matched, as a scheduler does not keep the one it was started with.
        return [(rf".*/{PAGE}(\.json)?", _Handler, {"board": self})]

    def page(self) -> str:
        folder = files(__package__)
        page = (folder / "dashboard.html").read_text("utf-8")
        script = (folder / "dashboard.js").read_text("utf-8")
        links = "".join(f'<a href="{name}">{name.title()}</a>' for name in self.links)
        return page.replace("<!-- links -->", links).replace("/* dashboard.js */", script)

    def version(self) -> str:
        return str(zlib.crc32(msgspec.json.encode(self.postings())))

    async def changed(self, viewer: str, drawn: str) -> None:
        deadline = time.monotonic() + _LONGEST_ANSWER_SECONDS
        while (now := time.monotonic()) < deadline:
            self.viewers[viewer] = now, drawn
            await asyncio.sleep(_GLANCE_SECONDS)
            if self.version() != drawn:
                return

    async def caught_up(self) -> None:
        """Wait until each open page has drawn the last state, so that the server may close."""
        deadline = time.monotonic() + _ABSENCE_SECONDS
        while (now := time.monotonic()) < deadline:
            recent = now - _ABSENCE_SECONDS
            drawn = {version for heard, version in self.viewers.values() if heard > recent}
            if drawn <= {self.version()}:
                return
            await asyncio.sleep(_GLANCE_SECONDS)


class _Handler(web.RequestHandler):
    def initialize(self, board: Board) -> None:
        self.board = board

    async def get(self, as_json: str | None) -> None:
        if not as_json:
            self.write(self.board.page())
            return
        if viewer := self.get_argument("viewer", ""):
            with suppress(asyncio.CancelledError):  # the server is closing
                await self.board.changed(viewer, self.get_argument("drawn", ""))
        answer = {"version": self.board.version(), "jobs": self.board.postings()}
        self.set_header("Content-Type", "application/json")
        self.set_header("Cache-Control", "no-store")
        self.write(msgspec.json.encode(answer))
