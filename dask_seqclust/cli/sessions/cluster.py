"""`sessions cluster`."""

import time
from collections.abc import Sequence
from typing import Any

import click

from dask_seqclust.cli.cluster_options import OnCluster, cluster_options
from dask_seqclust.cli.sessions.answer_options import answer_options, results_folder
from dask_seqclust.cli.sessions.measure_options import measure_options
from dask_seqclust.cli.sessions.reading_options import reading_options
from dask_seqclust.cli.sessions.repeat import repeat_command


def _cluster_count(_: click.Context, __: click.Parameter, text: str) -> int | str:
    if text.lower() == "auto":
        return "auto"
    if not text.isdecimal() or int(text) < 1:
        raise click.BadParameter(f"{text!r} is neither auto nor a whole number from 1")
    return int(text)


@click.command()
@answer_options
@click.option(
    "-k", metavar="N|auto", default="auto", callback=_cluster_count, help="How many clusters."
)
@click.option(
    "--search",
    type=click.Choice(["auto", "exact", "sample"], case_sensitive=False),
    default="auto",
    help="Look for medoids among all pairs, or on samples. auto is exact where that is quick.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="For the samples.")
@click.option("--keep-single-page", is_flag=True, help="Also cluster sessions of only one page.")
@click.option("--store", metavar="DIR", help="Keep an exact search's blocks here, to resume from.")
@click.option(
    "--dry-run",
    is_flag=True,
    is_eager=True,
    help="Print what the job would take, and write nothing.",
)
@cluster_options
@measure_options
@reading_options
def cluster(
    *,
    inputs: list[Any],
    output: str,
    goal: str | None,
    by: Sequence[str],
    csv: bool,
    dry_run: bool,
    scoring: dict[str, Any],
    reading: dict[str, Any],
    on_cluster: OnCluster,
    **options: Any,
) -> None:
    """Cluster the sessions in logs, event tables or files of sequences.

    Writes assignments.parquet, summary.json, model.json and report.html.
    """
    from dask_seqclust.sessions.job import cluster_sessions, describe_plan
    from dask_seqclust.sessions.read.reader import read_sessions

    if dry_run:
        import psutil

        from dask_seqclust.sessions.align.measures import Measure

        measure = Measure.from_options(**scoring)
        with on_cluster():
            sessions = read_sessions(inputs, **reading)
            so_far = time.time() - psutil.Process().create_time()
            click.echo(describe_plan(sessions, so_far, measure=measure, **options))
        return
    with results_folder(output, inputs) as folder:
        with on_cluster():
            sessions = read_sessions(inputs, keep_columns=by, **reading)
            result = cluster_sessions(sessions, goal=goal, by=by, **options, **scoring)
        from dask_seqclust.report.session_files import write_results  # Bokeh has loaded meanwhile

        write_results(result, folder, csv=csv, command=repeat_command())
    click.echo(result.describe())
