"""Overlaps a command's imports with its waiting. Imports are most of a small job's time."""

import atexit
import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from importlib import import_module

from dask_seqclust.runtime.launch import forkserver
from dask_seqclust.runtime.stages import JobState

# What local workers need for each group of commands, as far as it is safe to import before a fork.
WORKER_MODULES: dict[str, tuple[str, ...]] = {
    "sessions": ("dask_seqclust.sessions.methods",),
    "snippets": ("dask_seqclust.snippets.methods",),
}
WORKER_MODULES["demo"] = (*WORKER_MODULES["sessions"], *WORKER_MODULES["snippets"])
_COMMANDS_THAT_ALIGN = {"demo", "sessions cluster", "sessions assign", "sessions distances"}
_COMMANDS_WITH_REPORTS = {
    "demo",
    "sessions cluster",
    "sessions assign",
    "snippets cluster",
    "snippets evaluate",
}


def begin(command: str, local: bool, alone: bool) -> None:
    """Call it before any slow import. The work stays on this machine, or even in this process."""
    if alone:  # each core has a task of its own
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        sys.setswitchinterval(2e-4)  # a thread that leaves a short kernel soon has the GIL again
    elif local:
        forkserver.start(WORKER_MODULES.get(command.partition(" ")[0], ()))
    # Libraries make many objects and next to no garbage, so searching them is time lost:
    # over and over as they load, and once more at exit.
    gc.set_threshold(1_000_000 if alone else 50_000)
    atexit.register(gc.freeze)


def compiling_kernels(command: str, job: JobState) -> AbstractContextManager[None]:
    if command not in _COMMANDS_THAT_ALIGN:
        return nullcontext()
    from dask_seqclust.cli import compiling

    return compiling.beside(job)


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
