"""Draws a running stage on standard error, and leaves its last state there."""

from functools import partial

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from dask_seqclust.runtime.stages import JobState, Stage

_MOST_ROWS = 12


def display(job: JobState, stage: Stage) -> Live:
    drawing = partial(_drawing, job, stage)
    return Live(console=Console(stderr=True), get_renderable=drawing, redirect_stdout=False)


def _drawing(job: JobState, stage: Stage) -> Table:
    columns = [Column(width=width, no_wrap=True) for width in (34, 12)]
    columns += [Column(width=width, no_wrap=True, justify="right") for width in (20, 9)]
    table = Table.grid(*columns, padding=(0, 1))
    first, *parts = Stage("", parts={stage.title: stage}).rows()
    beside = Stage("", parts={one.title: one for one in job.whole.open_parts if one is not stage})
    for row in [first, *parts[-_MOST_ROWS:], *(beside.rows() if stage.state == "running" else [])]:
        running = row["state"] == "running"
        table.add_row(
            Text("  " * row["depth"] + row["title"]),
            ProgressBar(1 if row["total"] else None, row["share"]) if running else row["state"],
            f"{row['done']:,} of {row['total']:,}" if row["total"] else "",
            f"{row['seconds']:,.1f} s",
            style="" if running else "dim",
        )
    if stage.state == "running":
        table.add_row(f"Time left: {job.time_left()}")
    return table
