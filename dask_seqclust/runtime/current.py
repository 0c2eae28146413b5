"""Where tasks go at this moment: to the caller's `Client`, Dask's threads, or this thread."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from distributed import Client

_Held = TypeVar("_Held")
is_in_place = ContextVar("is_in_place", default=False)


@contextmanager
def holding(variable: ContextVar[_Held], value: _Held) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def in_place() -> Iterator[None]:
    """Run tasks on this thread, so that one task can do a job that is written as many."""
    with holding(is_in_place, True):
        yield


def current_client() -> "Client | None":
    if is_in_place.get() or "distributed" not in sys.modules:  # the import is slow
        return None
    from distributed import default_client

    try:
        client: Client = default_client()
    except ValueError:
        return None
    return client
