"""Notes and progress bars on standard error. The library is silent outside `shown()`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_shown = ContextVar("shown", default=False)


@contextmanager
def shown() -> Iterator[None]:
    token = _shown.set(True)
    try:
        yield
    finally:
        _shown.reset(token)


def say(note: str) -> None:
    if _shown.get():
        print(note, file=sys.stderr)


@contextmanager
def bar(title: str | None, total: int) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each step. Only a terminal gets the bar."""
    if not (title and _shown.get() and sys.stderr.isatty()):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bars:
        row = bars.add_task(title, total=total)
        yield lambda: bars.advance(row)
