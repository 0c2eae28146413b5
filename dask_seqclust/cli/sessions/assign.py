"""`sessions assign`."""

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
from dask_seqclust.cli.sessions.reading_options import reading_options

CHANGED = 3


@click.command()
@click.argument("model_path", metavar="MODEL")
@answer_options
@click.option(
    "--fail-on-change", is_flag=True, help=f"Exit with status {CHANGED} if anything has changed."
)
@cluster_options
@reading_options
def assign(
    *,
    model_path: str,
    inputs: list[Any],
    output: str,
    goal: Sequence[str],
    by: Sequence[str],
    weight_column: str | None,
    csv: bool,
    fail_on_change: bool,
    reading: dict[str, Any],
    on_cluster: OnCluster,
) -> None:
    """Put new sessions into the clusters of MODEL, and show what has changed.

    MODEL is the model.json that `sessions cluster` wrote. The input is read and grouped by its
    rules. Writes assignments.parquet, summary.json and report.html.
    """
    from dask_seqclust.report.earlier_run import EarlierRun
    from dask_seqclust.sessions.answers import SessionModel
    from dask_seqclust.sessions.read.reader import read_sessions

    model = SessionModel.load(model_path)
    check_writable(output)
    EarlierRun(output).refuse_to_replace()
    where = reading.pop("where", ())
    columns = columns_needed(
        by, weight_column or model.weight_column, [*model.conditions(), *where]
    )
    with on_cluster():
        rules = model.reading_rules()
        sessions = read_sessions(inputs, rules=rules, keep_columns=columns, **reading)
        result = model.assign(sessions, goal=goal, by=by, where=where, weight_column=weight_column)
    write_answers(result, output, inputs, csv)
    if fail_on_change and result.changes:
        raise click.exceptions.Exit(CHANGED)
