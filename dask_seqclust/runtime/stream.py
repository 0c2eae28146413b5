"""Runs independent tasks a few at a time, and hands their results over in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any, TypeVar

from dask.delayed import Delayed

from dask_seqclust.runtime.tasks import TaskGroup, current_client, gather, thread_count

Value = TypeVar("Value")
_AHEAD_A_THREAD = 16


def window_size() -> int:
    """How many tasks may be started before the result of the first is taken."""
    return _AHEAD_A_THREAD * thread_count()


def in_order(
    name: str, function: Callable[..., Value], calls: Iterable[tuple[Any, ...]]
) -> Generator[Value | None, None, None]:
    """Yield each call's value; or None if it kept killing workers, or its input died with one.

    An argument may be a task that was kept.
    """
    group, client, waiting = TaskGroup(name), current_client(), enumerate(calls)
    if client is None:
        while some := [group.call(function, *call) for _, call in islice(waiting, thread_count())]:
            yield from gather(some)
        return

    from distributed import KilledWorker, futures_of

    running: deque[Any] = deque()
    try:
        while True:
            for at, call in islice(waiting, max(window_size() - len(running), 0)):
                inputs = [futures_of(one)[0] if isinstance(one, Delayed) else one for one in call]
                running.append(client.submit(function, *inputs, key=(group.name, at), priority=-at))
            if not running:
                return
            try:
                value = running.popleft().result()
            except (KilledWorker, CancelledError):
                if client.status != "running":
                    raise
                value = None
            yield value
    finally:
        for future in running:
            future.release()
