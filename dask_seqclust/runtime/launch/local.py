"""The default cluster: worker processes on this machine that listen on loopback alone."""

import gc
import logging
import os
import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import dask
import distributed.utils
from dask.system import CPU_COUNT
from distributed import LocalCluster, Nanny

from dask_seqclust.runtime import internals
from dask_seqclust.runtime.dashboard.board import PAGE
from dask_seqclust.runtime.launch import forkserver


def quiet_logs() -> AbstractContextManager[object]:
    """Keep Dask's logs off standard error, unless the user set their level."""
    if dask.config.get("logging.distributed", None):
        return nullcontext()
    return distributed.utils.silence_logging_cmgr(logging.CRITICAL + 1)


class _Worker(distributed.Worker):
    """Reports errors to the client only, and does not wait for a task when told to close."""

    def __init__(self, *args: Any, **options: Any) -> None:
        self._quiet = quiet_logs()
        self._quiet.__enter__()  # for the life of the process
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the client
        super().__init__(*args, **options)
        gc.freeze()  # searching the imported modules for garbage would stall a task for 0.1 s

    async def close(self, *args: Any, **options: Any) -> Any:
        options["executor_wait"] = False
        return await super().close(*args, **options)


class _Nanny(Nanny):
    def __init__(self, *args: Any, **options: Any) -> None:
        options["worker_class"] = _Worker
        super().__init__(*args, **options)


@contextmanager
def local_cluster(**options: Any) -> Iterator[LocalCluster]:
    """A worker a core, each with one thread. `options` are those of `LocalCluster`."""
    defaults = {
        "n_workers": max(1, CPU_COUNT // options.get("threads_per_worker", 1)),
        "threads_per_worker": 1,
        "host": None if "interface" in options else "127.0.0.1",
        "protocol": "tls" if options.get("security") else "tcp",
        "dashboard_address": "127.0.0.1:8787",
        "silence_logs": False,
        "scheduler_kwargs": {"dashboard": False},
    }
    environment = forkserver.WORKER_ENVIRONMENT | dict(os.environ)
    if options.get("processes", True):
        defaults["worker_class"] = _Nanny
        defaults["env"] = environment
    if forkserver.start_method == "forkserver":
        internals.keep_forkserver_preload()
    # A nanny sets these in this process, for a worker to inherit. Polars here needs its threads.
    early = {name: environment[name] for name in forkserver.WORKER_ENVIRONMENT}
    del early["POLARS_MAX_THREADS"]
    settings = {
        "distributed.worker.multiprocessing-method": forkserver.start_method,
        "distributed.nanny.pre-spawn-environ": early,
        # Dask closes the nanny of a worker that is absent this long after any of its deaths.
        "distributed.deploy.lost-worker-timeout": "365d",
    }
    with (
        dask.config.set(settings),
        forkserver.restoring([*early, internals.PARENT_VARIABLE]),
        LocalCluster(**defaults | options) as cluster,
    ):
        if "scheduler_kwargs" not in options:
            internals.load_on_first_visit(cluster.scheduler, PAGE)
        yield cluster
