"""`sessions read`."""

from pathlib import Path
from typing import Any

import click

from dask_seqclust.cli.cluster_options import OnCluster, cluster_options
from dask_seqclust.cli.sessions.reading_options import reading_options


@click.command()
@click.option("-o", "--output", metavar="FILE", help="A .parquet, .jsonl or .csv file.")
@click.option(
    "--preview",
    is_flag=True,
    help="Only show how the start of the input is read, and write nothing.",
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
    output: str | None,
    preview: bool,
    keep_columns: tuple[str, ...],
    reading: dict[str, Any],
    on_cluster: OnCluster,
) -> None:
    """Turn logs, event tables or sequences into one row a session.

    INPUT is a file, folder, glob or URL, or - for standard input.
    """
    if preview:
        from dask_seqclust.sessions.read.preview import preview_lines

        click.echo("\n".join(preview_lines(inputs, {**reading, "keep_columns": keep_columns})))
        return
    if output is None:
        raise click.UsageError("Missing option '-o' / '--output'; or give --preview.")
    if Path(output).suffix.lower() not in (".parquet", ".jsonl", ".csv"):
        raise click.BadParameter("it must end in .parquet, .jsonl or .csv", param_hint="-o")
    if _is_read(str(Path(output).resolve()), inputs, reading):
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


def _is_read(location: str, inputs: list[Any], reading: dict[str, Any]) -> bool:
    """Among other inputs, the file that an earlier run wrote is not."""
    from dask_seqclust.sessions.read.inputs import find_inputs
    from dask_seqclust.sessions.read.options import Options

    if all(source.location != location for source in inputs):
        return False
    found = find_inputs(inputs, Options.checked(reading))
    return any(entry.source is None or entry.source.location == location for entry in found)
