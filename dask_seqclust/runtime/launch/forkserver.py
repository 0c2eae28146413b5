"""Starts the process that local workers are forked from, while the client is still importing.

Imports are most of a worker's start. Here they are done once, on another core, whatever the
number of workers. This module must itself import nothing slow. A process has one such server,
so only the command line starts it: a script's belongs to the script.
"""

import atexit
import os
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

# Libraries read these as they load, which is before a nanny could set them.
WORKER_ENVIRONMENT = {
    # Dask's own setting returns every array to the system, and fetching it anew is slow.
    "MALLOC_MMAP_THRESHOLD_": str(2**23),
    "MALLOC_TRIM_THRESHOLD_": str(2**25),
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "POLARS_MAX_THREADS": "1",
    "PYTHONHASHSEED": "6640",
}
start_method = "spawn"


def start(modules: Sequence[str]) -> None:
    """Begin importing Dask and `modules` in the background, if workers can be forked.

    A fork loses all other threads, so no module may start one, as polars and pyarrow do.
    """
    global start_method
    if sys.platform != "linux":
        return
    from multiprocessing import forkserver, resource_tracker

    forkserver.set_forkserver_preload([f"{__package__}.local", *modules])
    # The server looks for modules where we do, and not in the current folder.
    search = {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    resource_tracker.ensure_running()  # it would reset the mask
    # Ctrl-C reaches every process of the terminal; only the client should act on it.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    # The temporary folder's name may be too long for a socket.
    with suppress(OSError), restoring([*WORKER_ENVIRONMENT, *search]):
        os.environ.update(WORKER_ENVIRONMENT | dict(os.environ) | search)
        forkserver.ensure_running()
        start_method = "forkserver"
        atexit.register(_stop)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@contextmanager
def restoring(variables: Iterable[str]) -> Iterator[None]:
    """Put these environment variables back as they were."""
    before = {name: os.environ.get(name) for name in variables}
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def _stop() -> None:
    """Left alone, the server would hold our output open while it finishes importing and exits."""
    from multiprocessing import forkserver

    with suppress(AttributeError, TypeError, OSError):  # the id is private to multiprocessing
        os.kill(forkserver._forkserver._forkserver_pid, signal.SIGKILL)  # type: ignore[attr-defined]
