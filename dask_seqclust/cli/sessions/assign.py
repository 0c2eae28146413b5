"""`sessions assign`."""

from collections.abc import Sequence
from typing import Any

import click

from dask_seqclust.cli.cluster_options import OnCluster, cluster_options
from dask_seqclust.cli.sessions.answer_options import answer_options, results_folder
from dask_seqclust.cli.sessions.reading_options import reading_options
from dask_seqclust.cli.sessions.repeat import repeat_command


@click.command()
@click.argument("model_path", metavar="MODEL")
@answer_options
@cluster_options
@reading_options
def assign(
    *,
    model_path: str,
    inputs: list[Any],
    output: str,
    goal: str | None,
    by: Sequence[str],
    csv: bool,
    reading: dict[str, Any],
    on_cluster: OnCluster,
) -> None:
    """Put new sessions into the clusters of MODEL, and show how the shares moved.

    MODEL is the model.json that `sessions cluster` wrote. The input is read and grouped by its
    rules. Writes assignments.parquet, summary.json and report.html.
    """
    from dask_seqclust.sessions.job import SessionModel
    from dask_seqclust.sessions.read.reader import read_sessions

    model = SessionModel.load(model_path)
    with results_folder(output, inputs) as folder:
        with on_cluster():
            sessions = read_sessions(inputs, rules=model.rules, keep_columns=by, **reading)
            result = model.assign(sessions, goal=goal, by=by)
        from dask_seqclust.report.session_files import write_results  # Bokeh has loaded meanwhile

        write_results(result, folder, csv=csv, command=repeat_command())
    click.echo(result.describe())
