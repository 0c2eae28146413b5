"""The options that `sessions cluster` and `sessions assign` share."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import click

from dask_seqclust.cli.sessions.repeat import repeat_command


def _needed(context: click.Context, option: click.Parameter, folder: str | None) -> str | None:
    if folder is None and not context.params.get("dry_run") and not context.resilient_parsing:
        raise click.MissingParameter(ctx=context, param=option)
    return folder


_OPTIONS = (
    click.option("-o", "--output", metavar="DIR", callback=_needed, help="Write the results here."),
    click.option(
        "--goal",
        metavar="PAGE",
        multiple=True,
        help="Show how often each cluster reaches this page, event or pattern. May be repeated.",
    ),
    click.option(
        "--by",
        metavar="COLUMN",
        multiple=True,
        help="Compare by this column of the input; a log has device and source. May be repeated.",
    ),
    click.option("--weight-column", metavar="NAME", help="How much each session counts."),
    click.option("--csv", is_flag=True, help="Also write the tables as CSV."),
)


def answer_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def columns_needed(
    by: Sequence[str], weight_column: str | None, conditions: Sequence[str]
) -> list[str]:
    from dask_seqclust.sessions.read.selection import columns_of

    return list(dict.fromkeys(filter(None, [*by, weight_column, *columns_of(conditions)])))


def check_writable(output: str) -> None:
    """Before the work starts."""
    from dask_seqclust.files.output import output_folder

    with suppress(_AbandonedError), output_folder(output):
        raise _AbandonedError


class _AbandonedError(Exception):
    """Ends a trial of the output, so that nothing is written."""


def write_answers(result: Any, output: str, inputs: list[Any], csv: bool) -> None:
    from dask_seqclust.report.session_files import write_results

    files = [source.location for source in inputs]
    result = write_results(result, output, csv=csv, command=repeat_command(), inputs=files)
    click.echo(result.describe())
