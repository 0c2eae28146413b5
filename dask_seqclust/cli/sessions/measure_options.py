"""The options that choose a measure of distance."""

import functools
from collections.abc import Callable
from typing import Any

import click

from dask_seqclust.sessions.align.metrics import DEFAULT_METRIC, METRICS


def measure_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass them as `scoring`, a dict of keywords for the library."""

    @click.option(
        "--metric", type=click.Choice(METRICS, case_sensitive=False), default=DEFAULT_METRIC
    )
    @click.option("--match-score", type=float, default=2, help="SABDM's score for equal pages.")
    @click.option(
        "--mismatch-score", type=float, default=-1, help="SABDM's score for unequal pages."
    )
    @click.option("--gap-score", type=float, default=-1, help="SABDM's score for a skipped page.")
    @click.option(
        "--border",
        type=click.Choice(["paper", "free"]),
        default="paper",
        help="SABDM's falling border, or Smith-Waterman's zeros.",
    )
    @functools.wraps(command)
    def with_measure(**options: Any) -> None:
        from dask_seqclust.sessions.align.measures import Measure

        scoring = {name: options.pop(name) for name in ("metric", "border")}
        scoring |= {name: options.pop(f"{name}_score") for name in ("match", "mismatch", "gap")}
        Measure.from_options(**scoring)  # refuses bad scores before any work
        command(scoring=scoring, **options)

    return with_measure
