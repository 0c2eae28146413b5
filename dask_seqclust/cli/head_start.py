"""Overlaps a command's imports with its waiting. Imports are most of a small job's time."""

import atexit
import gc
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

from dask_seqclust.runtime.launch import forkserver

# What local workers need for each group of commands, as far as it is safe to import before a fork.
WORKER_MODULES: dict[str, tuple[str, ...]] = {
    "sessions": ("dask_seqclust.sessions.methods", "numba.np.arraymath"),
    "snippets": ("dask_seqclust.runtime.tasks", "scipy.sparse"),
}
WORKER_MODULES["demo"] = (*WORKER_MODULES["sessions"], *WORKER_MODULES["snippets"])
_COMMANDS_WITH_REPORTS = {
    "demo",
    "sessions cluster",
    "sessions assign",
    "snippets cluster",
    "snippets evaluate",
}


def begin(command: str, local: bool) -> None:
    """Call it before any slow import. `command` is as typed: "sessions cluster"."""
    if local:
        forkserver.start(WORKER_MODULES.get(command.partition(" ")[0], ()))
    _collect_garbage_after(50_000)


def begin_alone() -> None:
    """Like `begin`, where this process does the work, with a task on each core."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _collect_garbage_after(1_000_000)


def _collect_garbage_after(objects: int) -> None:
    # Libraries make many objects and next to no garbage, so searching them is time lost:
    # over and over as they load, and once more at exit.
    gc.set_threshold(objects)
    atexit.register(gc.freeze)


@contextmanager
def loading_plots(command: str) -> Iterator[None]:
    """Import Bokeh while the client waits for the workers, if a report will follow."""
    thread = threading.Thread(target=_import_plots, args=[command])
    thread.start()
    try:
        yield
    finally:
        thread.join()


def _import_plots(command: str) -> None:
    if command in _COMMANDS_WITH_REPORTS:
        with suppress(Exception):  # the report's own import will say what is wrong
            import_module("bokeh.plotting")
            import_module("bokeh.embed")
