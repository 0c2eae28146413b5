"""What the answers add to a fit: screening, profiles, tables and the report; and `assign`."""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import command_cost, data_folder, seconds, table

from dask_seqclust.report.session_files import write_results
from dask_seqclust.sessions.assigning import place
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.job import cluster_sessions
from dask_seqclust.sessions.read.reader import read_sessions

K = 10
WEEK = 7 * 24 * 3600 * 10**6  # microseconds


def resampled(sessions: Sessions, count: int) -> Sessions:
    """`count` sessions drawn from these, with made-up visitors, times and devices."""
    random = np.random.default_rng(0)
    columns = {
        "visitor": random.integers(count // 2, size=count),
        "start": pl.Series(random.integers(WEEK, size=count)).cast(pl.Datetime("us", "UTC")),
        "duration": random.exponential(200, count),
        "device": pl.Series(["phone", "tablet", "desktop"]).gather(random.integers(3, size=count)),
    }
    drawn = replace(sessions, facts=None).select(random.integers(len(sessions), size=count))
    return replace(drawn, facts=pl.DataFrame(columns))


def through_python(msnbc: Sessions, folder: Path) -> None:
    row = table(
        f"Answers in Python: MSNBC resampled, k = {K}, with a goal, a make-up and times",
        *("sessions", "labels alone, s", "assign with profiles, s", "files, s"),
        *("added, s", "target", "report, MB", "target"),
    )
    model = cluster_sessions(msnbc, K).model
    for count, target in ((1_000, "0.5"), (1_000_000, "2"), (10_000_000, "20")):
        sessions, repeats = resampled(msnbc, count), 1 if count > 1_000_000 else 2
        assign = partial(model.assign, sessions, goal="weather", by="device")
        result = assign()
        labels = seconds(partial(place, model, result.placement.screening), 1)
        answers = seconds(assign, repeats)
        files = seconds(partial(write_results, result, folder), repeats)
        size = (folder / "report.html").stat().st_size / 1e6
        row(f"{count:,}", labels, answers, files, answers - labels + files, target, size, "5")


def through_the_command_line(msnbc: Sessions, folder: Path) -> None:
    row = table(
        f"Commands: the first sessions of MSNBC, k = {K}",
        *("sessions", "cluster, s", "GiB", "assign, s", "GiB"),
    )
    for count in (len(msnbc) // 10, len(msnbc)):
        file = folder / "sessions.txt"
        file.write_text("".join(f"{' '.join(pages)}\n" for pages in msnbc[:count]))
        cluster = command_cost("sessions", "cluster", file, "-k", K, "-o", folder / "first")
        assign = command_cost("sessions", "assign", folder / "first", file, "-o", folder / "later")
        row(f"{count:,}", cluster.seconds, cluster.gib, assign.seconds, assign.gib)


def main() -> None:
    msnbc = read_sessions(data_folder() / "sessions" / "msnbc990928.seq.gz")
    with tempfile.TemporaryDirectory() as folder:
        through_python(msnbc, Path(folder))
        through_the_command_line(msnbc, Path(folder))


if __name__ == "__main__":
    main()
