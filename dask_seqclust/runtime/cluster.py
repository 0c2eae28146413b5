"""Starts or joins the cluster of a command. The library itself never starts one."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dask
from distributed import Client
from distributed import performance_report as record_performance
from distributed.versions import VersionMismatchWarning

from dask_seqclust.errors import InputError
from dask_seqclust.files.locations import redacted
from dask_seqclust.files.output import output_file
from dask_seqclust.runtime import progress
from dask_seqclust.runtime.dashboard import page as dashboard
from dask_seqclust.runtime.launch import health
from dask_seqclust.runtime.launch.backends import open_client
from dask_seqclust.runtime.launch.config import EXISTING, LOCAL, ClusterConfig, read_config, seconds
from dask_seqclust.runtime.launch.local import quiet_logs
from dask_seqclust.runtime.launch.signals import unwind_on_termination


@contextmanager
def connect(
    workers: int | None = None,
    scheduler: str | None = None,
    cluster: str | Path | None = None,
    *,
    timeout: str | float | None = None,
    performance_report: str | Path | None = None,
) -> Iterator[Client]:
    """Yield a client whose workers are ready. A cluster that was started here is closed after.

    Parameters
    ----------
    workers, scheduler, cluster
        One of: a number of local workers, a running scheduler's address, or a cluster file.
        The default is a local worker a core.
    timeout
        How long to go without any worker, in seconds or as "10m". Overrides the file's.
    performance_report
        Where to save Dask's report on the block.
    """
    config = _choose(workers, scheduler, cluster)
    if timeout is not None:
        config.timeout = seconds(timeout)
    with ExitStack() as stack:
        stack.enter_context(unwind_on_termination())
        stack.enter_context(progress.shown())
        stack.enter_context(quiet_logs())
        stack.enter_context(dask.config.set(_settings(config)))
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", category=VersionMismatchWarning)  # checked below
        warnings.filterwarnings("ignore", r"Port \d+ is already in use")
        report = performance_report and stack.enter_context(output_file(performance_report))
        client = open_client(config, stack)
        progress.say(dashboard.announce(client))
        stack.enter_context(health.watched(client, config))
        if report:
            recording = record_performance(str(report), mode="inline")
            recording.__enter__()
        yield client
        if report:  # not after a failure, when the scheduler may be gone
            client.sync(recording.__aexit__, None, None, None, code="dask-seqclust")


def _choose(
    workers: int | None, scheduler: str | None, cluster: str | Path | None
) -> ClusterConfig:
    if sum(choice is not None for choice in (workers, scheduler, cluster)) > 1:
        raise InputError("--workers, --scheduler and --cluster each choose the cluster; give one")
    if cluster is not None:
        return read_config(cluster)
    if scheduler is not None:
        return ClusterConfig(f"--scheduler {redacted(scheduler)}", EXISTING, {"address": scheduler})
    return ClusterConfig("local cluster", LOCAL, workers=workers)


def _settings(config: ClusterConfig) -> dict[str, object]:
    return {
        # Each death counts against every task that was on the worker, guilty or not.
        "distributed.scheduler.allowed-failures": 10,
        # Input travels in the graph on purpose: scattered data would die with its worker.
        "distributed.admin.large-graph-warning-threshold": "1 TB",
        "seqclust.expected-workers": config.most_workers or 0,
        "seqclust.worker-timeout": config.timeout,
    }
