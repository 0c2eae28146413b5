"""The options by which every computing command chooses its cluster."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import click

OnCluster = Callable[[], AbstractContextManager[Any]]

# What the local workers of each group of commands import ahead of their first task.
_WORKER_MODULES = {"sessions": ["numba"]}


def cluster_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass `on_cluster`: the command computes inside `with on_cluster():`.

    The command enters it, so that it can refuse bad input before a cluster has started.
    """

    @click.option(
        "--workers",
        type=click.IntRange(min=1),
        metavar="N",
        help="Start this many local workers.  [default: one a core]",
    )
    @click.option("--scheduler", metavar="ADDRESS", help="Join a running Dask scheduler.")
    @click.option("--cluster", metavar="FILE.yaml", help="Start or join the cluster of this file.")
    @click.option(
        "--worker-timeout",
        metavar="TIME",
        help="Stop after this long without a worker.  [default: 60s, or the cluster file's]",
    )
    @click.option("--performance-report", metavar="FILE", help="Save Dask's report, as HTML.")
    @functools.wraps(command)
    def with_cluster(
        *,
        workers: int | None,
        scheduler: str | None,
        cluster: str | None,
        worker_timeout: str | None,
        performance_report: str | None,
        **options: Any,
    ) -> None:
        from dask_seqclust.runtime import forkserver
        from dask_seqclust.runtime.signals import unwind_on_termination

        def on_cluster() -> AbstractContextManager[Any]:
            from dask_seqclust.runtime.cluster import connect

            return connect(
                workers,
                scheduler,
                cluster,
                timeout=worker_timeout,
                performance_report=performance_report,
            )

        if scheduler is None and cluster is None:
            group = click.get_current_context().parent
            forkserver.start(_WORKER_MODULES.get(str(group and group.info_name), ()))
        with unwind_on_termination():
            command(on_cluster=on_cluster, **options)

    return with_cluster
