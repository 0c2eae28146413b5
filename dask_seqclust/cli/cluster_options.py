"""The options by which every computing command chooses its cluster."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import click

OnCluster = Callable[[], AbstractContextManager[object]]


def cluster_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass `on_cluster`: the command computes inside `with on_cluster():`.

    The command enters it, so that it can refuse bad input before a cluster has started.
    """

    @click.option("--workers", type=click.IntRange(min=1), help="Start this many local workers.")
    @click.option("--scheduler", metavar="ADDRESS", help="Join a running Dask scheduler.")
    @functools.wraps(command)
    def with_cluster(*, workers: int | None, scheduler: str | None, **options: Any) -> None:
        from dask_seqclust.runtime.cluster import connect

        command(on_cluster=functools.partial(connect, workers, scheduler), **options)

    return with_cluster
