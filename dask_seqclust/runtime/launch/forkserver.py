"""Starts the process that local workers are forked from, while the client is still importing.

Imports are most of a worker's start. Here they are done once, on another core, whatever the
number of workers. This module must itself import nothing slow.
"""

import atexit
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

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


def start(modules: Sequence[str] = ()) -> bool:
    """Begin importing Dask and `modules` in the background. False if workers cannot be forked.

    A fork loses all other threads, so no module may start one, as polars and pyarrow do.
    """
    if sys.platform != "linux":
        return False
    from multiprocessing import forkserver, resource_tracker

    forkserver.set_forkserver_preload([f"{__package__}.local", *modules])
    ours = dict(os.environ)
    # The server looks for modules where we do, and not in the current folder.
    search = {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    os.environ.update(WORKER_ENVIRONMENT | ours | search)
    resource_tracker.ensure_running()  # it would reset the mask
    # Ctrl-C reaches every process of the terminal; only the client should act on it.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        forkserver.ensure_running()
    except OSError:  # the temporary folder's name is too long for a socket
        return False
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        for name in os.environ.keys() - ours.keys():
            del os.environ[name]
        os.environ.update(ours)
    atexit.unregister(_stop)
    atexit.register(_stop)
    return True


def _stop() -> None:
    """Left alone, the server would hold our output open while it finishes importing and exits."""
    from multiprocessing import forkserver

    with suppress(AttributeError, TypeError, OSError):  # the id is private to multiprocessing
        os.kill(forkserver._forkserver._forkserver_pid, signal.SIGKILL)  # type: ignore[attr-defined]
