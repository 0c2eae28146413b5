"""Starts or joins the cluster of a command. The library itself never starts one."""

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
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
    config = choose_cluster(workers, scheduler, cluster, timeout)
    with ExitStack() as closing, on_cluster(config, closing, performance_report) as client:
        yield client


@contextmanager
def on_cluster(
    config: ClusterConfig, closing: ExitStack, performance_report: str | Path | None = None
) -> Iterator[Client]:
    """Watch over the block's work. The cluster, and so its dashboard, stays until `closing`."""
    closing.enter_context(unwind_on_termination())
    closing.enter_context(progress.shown())
    closing.enter_context(quiet_logs())
    closing.enter_context(dask.config.set(_settings(config)))
    closing.enter_context(warnings.catch_warnings())
    warnings.filterwarnings("ignore", category=VersionMismatchWarning)  # checked below
    warnings.filterwarnings("ignore", r"Port \d+ is already in use")
    with ExitStack() as stack:
        report = performance_report and stack.enter_context(output_file(performance_report))
        with _stage_of_job("Reaching the cluster"):
            client = open_client(config, closing)
            progress.say(dashboard.announce(client))
            closing.callback(dashboard.let_viewers_catch_up, client)
        with _stage_of_job("Waiting for workers"):
            stack.enter_context(health.watched(client, config))
        if report:
            recording = record_performance(str(report), mode="inline")
            recording.__enter__()
        yield client
        if report:  # not after a failure, when the scheduler may be gone
            client.sync(recording.__aexit__, None, None, None, code="dask-seqclust")


def _stage_of_job(title: str) -> AbstractContextManager[object]:
    """A script connects before it has a job."""
    return progress.stage(title) if progress.between_stages() else nullcontext()


def choose_cluster(
    workers: int | None,
    scheduler: str | None,
    cluster: str | Path | None,
    timeout: str | float | None,
) -> ClusterConfig:
    if sum(choice is not None for choice in (workers, scheduler, cluster)) > 1:
        raise InputError("--workers, --scheduler and --cluster each choose the cluster; give one")
    if cluster is not None:
        config = read_config(cluster)
    elif scheduler is not None:
        source = f"--scheduler {redacted(scheduler)}"
        config = ClusterConfig(source, EXISTING, {"address": scheduler})
    else:
        config = ClusterConfig("local cluster", LOCAL, workers=workers)
    if timeout is not None:
        config.timeout = seconds(timeout)
    return config


def _settings(config: ClusterConfig) -> dict[str, object]:
    return {
        # Each death counts against every task that was on the worker, guilty or not.
        "distributed.scheduler.allowed-failures": 10,
        # Input travels in the graph on purpose: scattered data would die with its worker.
        "distributed.admin.large-graph-warning-threshold": "1 TB",
        "seqclust.expected-workers": config.most_workers or 0,
        "seqclust.worker-timeout": config.worker_timeout,
    }
