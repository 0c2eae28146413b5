"""Runs independent tasks, and hands over each result as soon as it is there."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from dask_seqclust.runtime.tasks import TaskGroup, current_client, gather

Argument = TypeVar("Argument")
Value = TypeVar("Value")


def as_finished(
    name: str, function: Callable[[Argument], Value], arguments: Iterable[Argument]
) -> Iterator[tuple[int, Value | None]]:
    """Yield each argument's position with its value, or with None if it kept killing workers."""
    group = TaskGroup(name)
    client = current_client()
    if client is None:
        yield from enumerate(gather([group.call(function, argument) for argument in arguments]))
        return

    from distributed import KilledWorker, as_completed

    # One message a task: workers start while later arguments are still being made.
    positions = {
        client.submit(function, argument, key=(group.name, at), priority=-at): at
        for at, argument in enumerate(arguments)
    }
    for future in as_completed(positions):
        try:
            value = future.result()
        except KilledWorker:
            value = None
        yield positions.pop(future), value
