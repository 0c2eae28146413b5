"""The options that `sessions cluster` and `sessions assign` share."""

from collections.abc import Callable

import click

_OPTIONS = (
    click.option("-o", "--output", metavar="DIR", required=True, help="Write the results here."),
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
