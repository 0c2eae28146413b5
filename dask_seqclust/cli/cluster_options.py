"""The options by which every computing command chooses its cluster."""

import functools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any

import click

OnCluster = Callable[[], AbstractContextManager[Any]]


def cluster_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass `on_cluster`: the command computes inside `with on_cluster():`.

    The command enters it, so that it can refuse bad input before a cluster has started. It gets
    no client where its `inputs` or `dataset` are small and the user asked for no cluster.
    """

    @click.option(
        "--workers",
        type=click.IntRange(min=1),
        metavar="N",
        help="Start this many local workers.  [default: one a core; none for a small input]",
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
        from dask_seqclust.cli import head_start, sizing
        from dask_seqclust.runtime import progress
        from dask_seqclust.runtime.launch.signals import unwind_on_termination

        name, local = _command_name(), scheduler is None and cluster is None
        unasked = local and (workers, worker_timeout, performance_report) == (None, None, None)
        inputs = options.get("inputs") or options.get("dataset")
        alone = bool(options.get("preview")) or (unasked and sizing.is_small(name, inputs))
        head_start.begin(name, local, alone)

        def with_workers() -> AbstractContextManager[Any]:
            from dask_seqclust.runtime import cluster as clusters

            config = clusters.choose_cluster(workers, scheduler, cluster, worker_timeout)
            return clusters.on_cluster(config, closing, performance_report)

        def on_threads() -> AbstractContextManager[Any]:
            from dask_seqclust.runtime.dashboard.alone import served

            progress.say(closing.enter_context(served(job)))
            return nullcontext()

        @contextmanager
        def on_cluster() -> Iterator[Any]:
            with (
                head_start.compiling_kernels(name, job) if local else nullcontext(),
                on_threads() if alone else with_workers() as client,
                head_start.loading_plots(name),
            ):
                yield client

        # The dashboard closes last, so that it shows the report and how the job ended.
        with (
            unwind_on_termination(),
            progress.shown(),
            ExitStack() as closing,
            progress.job(name) as job,
        ):
            command(on_cluster=on_cluster, **options)

    return with_cluster


def _command_name() -> str:
    """As typed: "sessions cluster"."""
    context = click.get_current_context()
    group = context.parent.info_name if context.parent and context.parent.parent else None
    return " ".join(filter(None, (group, context.info_name))).removeprefix("seqclust ")
