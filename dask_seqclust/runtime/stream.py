"""Runs independent tasks a few at a time, and hands their results over in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any, TypeVar

from dask.delayed import Delayed

from dask_seqclust.runtime.tasks import TaskGroup, current_client, gather, thread_count

Value = TypeVar("Value")
# Tasks that may be started, for each thread, before the result of the first is taken.
AHEAD_A_THREAD = 16


def in_order(
    name: str, function: Callable[..., Value], calls: Iterable[tuple[Any, ...]]
) -> Iterator[Value | None]:
    """Yield each call's value; or None if it kept killing workers, or its input died with one.

    After a None no further task starts: the values of those under way follow, and that is all.
    An argument may be a task that was kept.
    """
    group, client, waiting = TaskGroup(name), current_client(), enumerate(calls)
    if client is None:
        while some := [group.call(function, *call) for _, call in islice(waiting, thread_count())]:
            yield from gather(some)
        return

    from distributed import KilledWorker, futures_of

    running: deque[Any] = deque()
    starting = True
    while True:
        room = max(AHEAD_A_THREAD * thread_count() - len(running), 0) if starting else 0
        for at, call in islice(waiting, room):
            inputs = [futures_of(one)[0] if isinstance(one, Delayed) else one for one in call]
            running.append(client.submit(function, *inputs, key=(group.name, at), priority=-at))
        if not running:
            return
        try:
            value = running.popleft().result()
        except (KilledWorker, CancelledError):
            if client.status != "running":
                raise
            value, starting = None, False
        yield value
