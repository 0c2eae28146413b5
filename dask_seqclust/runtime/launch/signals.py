"""Turns a request to terminate into an exception, so that clusters close and files are removed."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def unwind_on_termination() -> Iterator[None]:
    """Signals that the program already handles or ignores, as under nohup, are left alone."""
    in_main = threading.current_thread() is threading.main_thread()
    taken = [kind for kind in _SIGNALS if in_main and signal.getsignal(kind) == signal.SIG_DFL]

    def handle_with(handler: "signal._HANDLER") -> None:
        for kind in taken:
            signal.signal(kind, handler)

    def unwind(number: int, _: object) -> None:
        handle_with(signal.SIG_IGN)  # a second signal must not cut the closing short
        raise SystemExit(128 + number)

    handle_with(unwind)
    try:
        yield
    finally:
        handle_with(signal.SIG_DFL)


@contextmanager
def keeping_ctrl_c() -> Iterator[None]:
    """Undo what an import does to Ctrl-C. dask-jobqueue makes it exit as if all had gone well."""
    handler = signal.getsignal(signal.SIGINT)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGINT) is not handler:
            signal.signal(signal.SIGINT, handler)
