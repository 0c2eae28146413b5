"""The options that choose a measure of distance."""

import functools
from collections.abc import Callable
from typing import Any

import click

from dask_seqclust.sessions.align.metrics import DEFAULT_METRIC, SESSION_METRICS


def measure_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass them as `scoring`, a dict of keywords for the library.

    Its `metric` is None if none was given.
    """

    @click.option(
        "--metric",
        type=click.Choice(SESSION_METRICS, case_sensitive=False),
        help=f"The measure of distance.  [default: {DEFAULT_METRIC}]",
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
    @click.option(
        "--costs",
        default="constant",
        metavar="KIND|FILE",
        help="Of substitution, for om, om-spells and hamming: constant, transitions, urls, "
        "or a square table in a CSV file.",
    )
    @click.option("--indel", type=float, default=1, help="The cost of a gap, for om and om-spells.")
    @click.option(
        "--spell-cost", type=float, default=0.5, help="For om-spells: a spell's every further step."
    )
    @functools.wraps(command)
    def with_measure(**options: Any) -> None:
        from dask_seqclust.sessions.align.measures import Measure

        named = ("metric", "border", "costs", "indel", "spell_cost")
        scoring = {name: options.pop(name) for name in named}
        scoring |= {name: options.pop(f"{name}_score") for name in ("match", "mismatch", "gap")}
        Measure.from_options(**scoring)  # refuses bad scores before any work
        command(scoring=scoring, **options)

    return with_measure
