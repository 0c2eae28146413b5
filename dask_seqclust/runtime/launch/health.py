"""Stops a job, with the reason, when its workers are absent or run other software."""

import pkgutil
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress

from distributed import Client, Future, KilledWorker
from distributed.comm.core import CommClosedError

from dask_seqclust.errors import JobError
from dask_seqclust.files.locations import cause
from dask_seqclust.runtime import progress
from dask_seqclust.runtime.launch.config import LOCAL, ClusterConfig

# What must agree everywhere. They are asked for by name through the standard library, since no
# function of ours can be sent to a process that lacks the package or runs another Python.
_VERSIONS = {
    "dask-seqclust": "dask_seqclust:__version__",
    "dask-seqclust build": "dask_seqclust.runtime.build:BUILD",
    "Python": "sys:implementation.cache_tag",
    "distributed": "distributed:__version__",
}
_POLL_SECONDS = 0.5


def _wait_for_workers(client: Client, count: int, timeout: float) -> None:
    deadline, announced = time.monotonic() + timeout, False
    while (present := len(client.nthreads())) < count:
        if time.monotonic() > deadline:
            came = f"only {present} of {count} workers" if present else "no worker"
            raise JobError(
                f"{came} came within {timeout:g} s; "
                "look at the workers' logs or the queue, or raise --worker-timeout"
            )
        if not announced:
            progress.say(f"Waiting up to {timeout:g} s for workers")
            announced = True
        time.sleep(0.1)


def _check_scheduler(client: Client) -> None:
    """The scheduler unpickles every task, so it needs the package too."""
    for package, name in _VERSIONS.items():
        try:
            theirs = client.run_on_scheduler(pkgutil.resolve_name, name)
        except (ImportError, AttributeError) as error:
            theirs = error
        _compare("the scheduler", package, theirs)


def _check_workers(client: Client, workers: Iterable[str]) -> None:
    for package, name in _VERSIONS.items():
        answers = client.run(pkgutil.resolve_name, name, workers=list(workers), on_error="return")
        for worker, theirs in answers.items():
            if isinstance(theirs, str | ImportError | AttributeError):  # else it has just left
                _compare(f"worker {worker}", package, theirs)


def _compare(who: str, package: str, theirs: object) -> None:
    ours = pkgutil.resolve_name(_VERSIONS[package])
    if isinstance(theirs, Exception):
        raise JobError(f"{who} lacks {package} ({cause(theirs)}); install version {ours} there")
    if theirs != ours:
        raise JobError(f"{who} has {package} {theirs}, but this is {ours}; install the same on all")


class _Watch:
    """Follows the workers from a thread, and cancels the job's tasks once it cannot go on."""

    def __init__(self, client: Client, timeout: float, check_software: bool) -> None:
        self.client, self.timeout, self.check_software = client, timeout, check_software
        self.checked: set[str] = set()
        self.problem: JobError | None = None
        self.ended = threading.Event()

    def present_workers(self) -> set[str]:
        """Checks those that are new."""
        present = set(self.client.nthreads())
        if self.check_software and (new := present - self.checked):
            _check_workers(self.client, new)
        self.checked = present
        return present

    def follow(self) -> None:
        client, last_seen = self.client, time.monotonic()
        while not self.ended.wait(_POLL_SECONDS):
            # A broken connection reaches the job through its own tasks.
            with suppress(Exception):
                try:
                    if self.present_workers():
                        last_seen = time.monotonic()
                    elif time.monotonic() - last_seen > self.timeout:
                        raise JobError(
                            f"all workers left, and none came within {self.timeout:g} s; see their "
                            "logs (DASK_LOGGING__DISTRIBUTED=info), or raise --worker-timeout"
                        )
                except JobError as error:
                    self.problem = self.problem or error
                if self.problem:
                    client.cancel([Future(key, client) for key in list(client.futures)])

    def explain(self, error: Exception) -> JobError | None:
        """What the cluster has to do with the job's `error`, if anything."""
        if self.problem:
            return self.problem
        if self.client.status != "running" or isinstance(error, CommClosedError):
            return JobError("lost the connection to the scheduler or a worker; look at their logs")
        try:
            self.present_workers()
        except JobError as newcomer:
            return newcomer
        if isinstance(error, KilledWorker):
            return JobError(
                f"{error.allowed_failures + 1} workers died on one task, most likely for lack of "
                "memory; use fewer workers a machine, or give each more"
            )
        if isinstance(error, CancelledError):
            return JobError(f"the cluster cancelled the job: {cause(error)}")
        return None


@contextmanager
def watched(client: Client, config: ClusterConfig) -> Iterator[None]:
    """Wait for workers, check them as they join, and put the cluster's failures in plain words."""
    watch = _Watch(client, config.worker_timeout, check_software=config.cluster_class != LOCAL)
    try:
        if watch.check_software:
            _check_scheduler(client)
        _wait_for_workers(client, config.wait_for, config.worker_timeout)
        watch.present_workers()
        threading.Thread(target=watch.follow, name="seqclust-watch", daemon=True).start()
        yield
        if client.status == "running":
            watch.present_workers()  # one that joined a moment ago may have had a task
    except Exception as error:
        if explained := watch.explain(error):
            raise explained from error
        raise
    finally:
        watch.ended.set()
