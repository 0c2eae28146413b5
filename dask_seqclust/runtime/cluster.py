"""Starts or joins the cluster of a command. The library itself never starts one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from dask.system import CPU_COUNT
from distributed import Client, LocalCluster

from dask_seqclust.runtime import progress


@contextmanager
def connect(workers: int | None = None, scheduler: str | None = None) -> Iterator[Client]:
    """Join `scheduler`, or else start local worker processes that listen on loopback alone."""
    with ExitStack() as stack:
        stack.enter_context(progress.shown())
        target = scheduler or stack.enter_context(
            LocalCluster(
                n_workers=workers or CPU_COUNT,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
            )
        )
        client = stack.enter_context(Client(target))
        progress.say(f"Dashboard: {client.dashboard_link}")
        yield client
