"""Serves the /seqclust page from this process, for a command that runs without a cluster."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from socket import socket

import msgspec
from tornado import httpserver, netutil, web

from dask_seqclust.runtime.dashboard.board import PAGE, Board, Posting, encoded
from dask_seqclust.runtime.stages import JobState

_HOST, _PORT = "127.0.0.1", 8787


@contextmanager
def served(job: JobState) -> Iterator[str]:
    """Yield a line on where to find the page."""
    try:
        sockets = netutil.bind_sockets(_PORT, _HOST)
    except OSError:
        sockets = netutil.bind_sockets(0, _HOST)
    board = Board(lambda: [Posting(job.name, True, msgspec.Raw(encoded(job)))])
    ended = threading.Event()
    thread = threading.Thread(target=asyncio.run, args=[_serve(board, sockets, ended)])
    thread.start()
    try:
        yield f"Dashboard: http://{_HOST}:{sockets[0].getsockname()[1]}/{PAGE}"
    finally:
        ended.set()
        thread.join()


async def _serve(board: Board, sockets: list[socket], ended: threading.Event) -> None:
    onward = (r"/(?:status)?", web.RedirectHandler, {"url": PAGE, "permanent": False})
    routes = [*board.routes, onward]
    server = httpserver.HTTPServer(web.Application(routes, log_function=lambda _: None))
    server.add_sockets(sockets)
    await asyncio.to_thread(ended.wait)
    await board.caught_up()
    server.stop()
    await server.close_all_connections()
