"""Logs a job's state on its scheduler, a few times a second and once more at the end."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from dask_seqclust.runtime.stages import JobState

if TYPE_CHECKING:
    from distributed import Client

_PERIOD_SECONDS = 0.25
_FAREWELL_SECONDS = 3  # the scheduler may be gone


class Sender:
    def __init__(self, job: JobState) -> None:
        self.job, self.ended = job, threading.Event()
        self.thread: threading.Thread | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.ended.set()
        if self.thread:
            self.thread.join(_FAREWELL_SECONDS)

    def send_to(self, client: "Client | None") -> None:
        """Begin, unless it has begun: a command's cluster starts after its job does."""
        if client and not self.thread:
            self.thread = threading.Thread(target=self._send, args=[client], daemon=True)
            self.thread.start()

    def _send(self, client: "Client") -> None:
        from dask_seqclust.runtime.dashboard import page

        page.announce(client)
        last = False
        while not last and client.status == "running":
            last = self.ended.is_set()
            with suppress(Exception):  # a broken connection reaches the job through its tasks
                page.log(client, self.job)
            self.ended.wait(_PERIOD_SECONDS)
