"""The options that `sessions cluster` and `sessions assign` share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click


def _needed(context: click.Context, option: click.Parameter, folder: str | None) -> str | None:
    if folder is None and not context.params.get("dry_run") and not context.resilient_parsing:
        raise click.MissingParameter(ctx=context, param=option)
    return folder


_OPTIONS = (
    click.option("-o", "--output", metavar="DIR", callback=_needed, help="Write the results here."),
    click.option("--goal", metavar="PAGE", help="Show how often each cluster reaches this page."),
    click.option(
        "--by",
        metavar="COLUMN",
        multiple=True,
        help="Show each cluster's make-up by this column of the input. May be repeated.",
    ),
    click.option("--csv", is_flag=True, help="Also write the tables as CSV."),
)


def answer_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@contextmanager
def results_folder(output: str, inputs: list[Any]) -> Iterator[Path]:
    """Like `output_folder`, but a result never takes the place of an input."""
    from dask_seqclust.files.output import output_folder

    with output_folder(output) as folder:
        yield folder
        for source in inputs:
            file = Path(source.location)
            if file.parent == Path(output).expanduser().resolve() and (folder / file.name).exists():
                message = f"a result would replace the input {source.name}; choose another folder"
                raise click.BadParameter(message, param_hint="-o")
