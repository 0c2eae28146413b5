"""Turns signals into exceptions, so that clusters close and files are removed."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def unwind_on_termination() -> Iterator[None]:
    """Signals that the program already handles or ignores, as under nohup, are left alone."""
    taken = [kind for kind in _SIGNALS if _in_main() and signal.getsignal(kind) == signal.SIG_DFL]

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
def deadline(seconds: float, error: Exception) -> Iterator[None]:
    """Raise `error` in a block that takes longer. Only the main thread on Unix can be stopped."""
    if not (_in_main() and hasattr(signal, "SIGALRM")):
        yield
        return

    def expire(*_: object) -> None:
        raise error

    # A thread keeps the time, since the process's one alarm may be the caller's.
    timer = threading.Timer(seconds, signal.pthread_kill, [threading.get_ident(), signal.SIGALRM])
    handler = signal.signal(signal.SIGALRM, expire)
    try:
        timer.start()
        yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGALRM, handler)


@contextmanager
def keeping_ctrl_c() -> Iterator[None]:
    """Undo what an import does to Ctrl-C. dask-jobqueue makes it exit as if all had gone well."""
    handler = signal.getsignal(signal.SIGINT)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGINT) is not handler:
            signal.signal(signal.SIGINT, handler)


def _in_main() -> bool:
    return threading.current_thread() is threading.main_thread()
