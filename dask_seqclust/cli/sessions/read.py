"""`sessions read`."""

from pathlib import Path
from typing import Any

import click

from dask_seqclust.cli.cluster_options import OnCluster, cluster_options
from dask_seqclust.cli.sessions.reading_options import reading_options


@click.command()
@click.option(
    "-o", "--output", required=True, metavar="FILE", help="A .parquet, .jsonl or .csv file."
)
@click.option(
    "--keep-column",
    "keep_columns",
    multiple=True,
    metavar="NAME",
    help="Also write this input column: its first value in each session.",
)
@cluster_options
@reading_options
def read(
    inputs: list[Any],
    output: str,
    keep_columns: tuple[str, ...],
    reading: dict[str, Any],
    on_cluster: OnCluster,
) -> None:
    """Turn logs, event tables or sequences into one row a session.

    INPUT is a file, folder, glob or URL, or - for standard input.
    """
    if Path(output).suffix.lower() not in (".parquet", ".jsonl", ".csv"):
        raise click.BadParameter("it must end in .parquet, .jsonl or .csv", param_hint="-o")
    if any(source.location == str(Path(output).resolve()) for source in inputs):
        raise click.BadParameter("it would replace an input; choose another file", param_hint="-o")

    from dask_seqclust.files.output import output_file
    from dask_seqclust.files.sources import printable
    from dask_seqclust.sessions.read.account import describe_reading
    from dask_seqclust.sessions.read.reader import read_sessions
    from dask_seqclust.sessions.read.saving import save_sessions

    with output_file(output) as path:
        with on_cluster():
            sessions = read_sessions(inputs, keep_columns=keep_columns, **reading)
        save_sessions(sessions, path)
    click.echo("\n".join(describe_reading(sessions.reading)))
    short = "too-short" in sessions.reading["set_aside"]
    click.echo(f"Wrote {printable(output)}{', without the too short sessions' if short else ''}.")
