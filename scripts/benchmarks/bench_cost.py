"""What `--dry-run` expects beside what a run takes, and the cost model at a million sessions."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import command_cost, data_folder, table
from session_data import FILES, Lists, distinct_sample, load, long_sessions

from dask_seqclust.sessions.cluster.medoids.cost import round_cost
from dask_seqclust.sessions.matrix.layout import Tiling, alignment_cells


def written(path: Path, sessions: Lists) -> Path:
    path.write_text("".join(f"{' '.join(pages)}\n" for pages in sessions))
    return path


def tenfold(path: Path, sessions: Lists) -> Path:
    """Ten copies, each with its pages renamed by a shift, so that the distinct ones grow too."""
    with path.open("w") as file:
        for shift in range(10):
            name = {str(page): f"p{(page + shift) % 17}" for page in range(1, 18)}.__getitem__
            file.writelines(f"{' '.join(map(name, pages))}\n" for pages in sessions)
    return path


def dry_runs(data: Path, msnbc: Lists, folder: Path) -> None:
    row = table(
        "`sessions cluster` (targets: expected within a factor of two; ten million in 8 GiB)",
        *("Input", "Distinct", "Search", "Expected, s", "Real, s", "GiB"),
    )
    exact = ("--search", "exact", "-k", 20)
    for name, file, options in [
        ("NASA log", data / "logs" / "nasa-1995-08-01.tsv.gz", ()),
        ("Wikispeedia", data / FILES["Wikispeedia"], ()),
        ("Wikispeedia", data / FILES["Wikispeedia"], exact),
        ("long sessions", written(folder / "long.txt", long_sessions()), exact),
        ("MSNBC, a sample", written(folder / "some.txt", distinct_sample(msnbc, 40_000)), exact),
        ("MSNBC", data / FILES["MSNBC"], ()),
        ("MSNBC × 10", tenfold(folder / "tenfold.txt", msnbc), ()),
    ]:
        words = ["sessions", "cluster", file, *options]
        line = [sys.executable, "-m", "dask_seqclust", *map(str, words), "--dry-run"]
        plan = subprocess.run(line, check=True, capture_output=True, text=True).stdout
        facts = dict(re.findall(r"(?m)^([\w ]+): +(\S+)", plan))
        real = command_cost(*words, "-o", folder / "out")
        shown = (facts[fact] for fact in ("Distinct sessions", "Search", "Expected time"))
        row(name, *shown, real.seconds, real.gib)


def a_million(msnbc: Lists) -> None:
    lengths = np.array([len(pages) for pages in set(map(tuple, msnbc))])
    layout = Tiling.of(np.sort(np.random.default_rng(0).choice(np.sort(lengths), 1_000_000)))
    cost = round_cost(layout, k=20)
    row = table("A million distinct sessions of MSNBC's lengths, k = 20", "Quantity", "Value")
    row("cells", float(alignment_cells(layout.lengths)))
    row("strips, blocks, bands", (len(layout.strips), len(layout.blocks), len(layout.bands)))
    row("matrix, GB", layout.nbytes / 1e9)
    row("largest block, GB", max(layout.stored_bytes(*block) for block in layout.blocks) / 1e9)
    row("tasks a round", cost.tasks)
    row("moved a round, GB", cost.moved_bytes / 1e9)
    row("of the matrix, %", 100 * cost.moved_bytes / layout.nbytes)


if __name__ == "__main__":
    sessions = load(data_folder(), "MSNBC")
    with tempfile.TemporaryDirectory() as name:
        dry_runs(data_folder(), sessions, Path(name))
    a_million(sessions)
