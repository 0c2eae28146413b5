"""Runs named tasks on the caller's `Client`, or on Dask's local scheduler where there is none."""

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import dask
from dask.callbacks import Callback
from dask.delayed import Delayed, delayed
from dask.system import CPU_COUNT

from dask_seqclust.runtime import progress

if TYPE_CHECKING:
    from distributed import Client

EVENT_TOPIC = "seqclust"
OnDone = Callable[[int], None]


def current_client() -> "Client | None":
    if "distributed" not in sys.modules:  # no client can exist, and the import is slow
        return None
    from distributed import default_client

    try:
        return default_client()
    except ValueError:
        return None


def thread_count() -> int:
    """How many tasks can run at once."""
    client = current_client()
    return max(1, sum(client.nthreads().values())) if client else int(CPU_COUNT)


def publish(kind: str, **fields: object) -> None:
    """Tell the dashboard page how the job is going. `fields` are plain numbers, text and lists."""
    if client := current_client():
        client.log_event(EVENT_TOPIC, {"kind": kind, **fields})


class TaskGroup:
    """Makes tasks that the dashboard shows under one name: words and hyphens, without digits."""

    def __init__(self, name: str) -> None:
        self.name = f"{name}-{uuid4().hex}"
        self.size = 0

    def call(self, function: Callable[..., Any], *args: Any) -> Delayed:
        """A task for a module-level function. Arguments may be tasks, or lists of them."""
        self.size += 1
        opaque = [arg if isinstance(arg, Delayed | list) else _Opaque(arg) for arg in args]
        task: Delayed = delayed(_call, name=self.name)(
            function, *opaque, dask_key_name=(self.name, self.size - 1)
        )
        return task

    def hold(self, value: Any) -> Delayed:
        """A task whose result is `value`."""
        return self.call(_identity, _Opaque(value))

    def share(self, value: Any) -> Delayed:
        """Send `value` to the workers now. Unlike scattered data, it outlives a dead worker."""
        return keep([self.hold(value)], wait=False)[0]


class _Opaque:
    """Keeps Dask from searching a value for tasks, which is slow and rebuilds dataclasses."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _call(function: Callable[..., Any], *args: Any) -> Any:
    return function(*(arg.value if isinstance(arg, _Opaque) else arg for arg in args))


def _identity(wrapped: _Opaque) -> Any:
    return wrapped.value


def keep(
    tasks: Sequence[Delayed],
    title: str | None = None,
    on_done: OnDone | None = None,
    wait: bool = True,
) -> list[Delayed]:
    """Compute `tasks` and leave the results where they are, as inputs for later tasks.

    `title` asks for a progress bar. `on_done` gets the position of each task that finishes.
    """
    position = {task.key: at for at, task in enumerate(tasks)}
    client = current_client()
    with progress.bar(title, len(tasks)) as advance:

        def finished(key: Any, *_: object) -> None:
            if key in position:
                advance()
                if on_done:
                    on_done(position[key])

        if client is None:
            with Callback(posttask=finished):
                return list(dask.persist(*tasks, optimize_graph=False))

        from distributed import as_completed, futures_of

        kept: list[Delayed] = client.persist(list(tasks), optimize_graph=False)
        for future in as_completed(futures_of(kept) if wait else []):
            if future.status != "finished":
                future.result()  # raises what the task raised
            finished(future.key)
        return kept


def gather(
    tasks: Sequence[Delayed], title: str | None = None, on_done: OnDone | None = None
) -> list[Any]:
    """Compute `tasks` and bring their results here."""
    if title or on_done:
        tasks = keep(tasks, title, on_done)
    return list(dask.compute(*tasks, optimize_graph=False))
