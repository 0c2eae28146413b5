"""`sessions align`: why two sessions are as far apart as they are."""

import shutil
from typing import Any

import click

from dask_seqclust.cli.sessions.measure_options import measure_options
from dask_seqclust.cli.sessions.typed_pages import split_pages


@click.command()
@click.argument("a")
@click.argument("b")
@measure_options
def align(a: str, b: str, scoring: dict[str, Any]) -> None:
    """Show how two sessions align, and the distance that follows.

    A and B are pages separated by spaces or commas: "/ /shop /cart" /,/cart
    """
    from dask_seqclust.sessions.align.measures import Measure

    explanation = Measure.from_options(**scoring).explain(split_pages(a), split_pages(b))
    click.echo(explanation.describe(shutil.get_terminal_size().columns))
