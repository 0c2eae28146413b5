"""`sessions cluster`."""

import re
import time
from collections.abc import Sequence
from typing import Any

import click

from dask_seqclust.cli.cluster_options import OnCluster, cluster_options
from dask_seqclust.cli.sessions.answer_options import (
    answer_options,
    check_writable,
    columns_needed,
    write_answers,
)
from dask_seqclust.cli.sessions.measure_options import measure_options
from dask_seqclust.cli.sessions.reading_options import reading_options


def _cluster_count(_: click.Context, __: click.Parameter, text: str) -> int | str:
    if text.lower() == "auto":
        return "auto"
    if not re.fullmatch(r"0*[1-9]\d*( *[-–:] *\d+)?", text):
        raise click.BadParameter(
            f"{text!r} is not auto, a whole number from 1, or a range like 2-10"
        )
    return int(text) if text.isdecimal() else text


@click.command()
@answer_options
@click.option(
    "-k",
    metavar="N|A-B|auto",
    default="auto",
    callback=_cluster_count,
    help="How many clusters, or a range to try.",
)
@click.option(
    "--method",
    metavar="NAME",
    help="mixture, medoids, ward or average.  "
    "[default: mixture; medoids with --metric, --search or --store]",
)
@click.option(
    "--funnel",
    metavar="PAGE,...",
    multiple=True,
    help="The pages that lead to the goal; one for each --goal.  [default: found in the data]",
)
@click.option("--within", metavar="MODEL:ID", help="Cluster one earlier cluster's sessions again.")
@click.option(
    "--search",
    type=click.Choice(["auto", "exact", "sample"], case_sensitive=False),
    help="Look for medoids among all pairs, or on samples. auto is exact where that is quick.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="For the samples.")
@click.option("--keep-single-page", is_flag=True, help="Also cluster sessions of only one page.")
@click.option("--keep-private", is_flag=True, help="Show addresses that only one visitor had.")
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
    funnel: Sequence[str],
    within: str | None,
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
    import psutil

    from dask_seqclust.runtime import progress
    from dask_seqclust.sessions.job import outer_cluster, prepare_job
    from dask_seqclust.sessions.methods import method_for
    from dask_seqclust.sessions.read.reader import read_sessions

    method_for(options["method"], by_distance=False)
    outer = outer_cluster(within)
    rules, conditions = (outer.model.rules, outer.model.conditions()) if outer else (None, ())
    options["where"] = reading.pop("where", ())
    columns = columns_needed(
        options["by"], options["weight_column"], [*conditions, *options["where"]]
    )
    funnels = [[page.strip() for page in pages.split(",") if page.strip()] for pages in funnel]
    if not dry_run:
        check_writable(output)
    with on_cluster():
        sessions = read_sessions(inputs, rules=rules, keep_columns=columns, **reading)
        job = prepare_job(sessions, funnel=funnels or None, within=outer, **options, **scoring)
        if dry_run:
            click.echo(job.forecast(time.time() - psutil.Process().create_time()))
            return
        progress.expect("Writing the results", job.writing_seconds)
        result = job.run()
    write_answers(result, output, inputs, csv)
