"""Optimal matching with learned costs on one thread, beside TraMineR and Sequenzo.

A peer that is absent is skipped. RSCRIPT names an Rscript that has TraMineR, and SEQUENZO_PYTHON a
Python that has Sequenzo; by default they are the one on PATH and this one.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import command_cost, data_folder, seconds, table

import dask_seqclust as sc

SIZES = {16: 3_000, 72: 1_000, 264: 300}  # the sequences of each length
LARGE = 200_000

# Each prints the seconds from a table of states to the matrix, and the matrix's mean.
TRAMINER = """
suppressMessages(library(TraMineR))
states <- read.csv(commandArgs(TRUE)[1])
time <- system.time(suppressMessages({
  sequences <- seqdef(states)
  distances <- seqdist(sequences, method = "OM", sm = "TRATE", indel = 1)
}))
cat("\\n", time[["elapsed"]], mean(distances))
"""
SEQUENZO = """
import sys, time, numpy, pandas
from sequenzo import SequenceData, get_distance_matrix
frame = pandas.read_csv(sys.argv[1])
steps, states = list(frame.columns), sorted(set(frame.to_numpy().ravel()))
start = time.perf_counter()
data = SequenceData(frame.assign(id=range(len(frame))), time=steps, states=states, id_col="id")
distances = get_distance_matrix(seqdata=data, method="OM", sm="TRATE", indel=1)
print(time.perf_counter() - start, numpy.asarray(distances).mean())
"""


def careers(data: Path, count: int, length: int) -> pd.DataFrame:
    """Distinct sequences from mvad's monthly chances of change, which are scaled to the length."""
    months = pd.read_csv(data / "states" / "mvad.csv.gz").loc[:, "Jul.93":].to_numpy()
    changes = pd.crosstab(months[:, :-1].ravel(), months[:, 1:].ravel(), normalize="index")
    states, still = changes.index.to_numpy(), np.eye(len(changes))
    chances = (still + (changes.to_numpy() - still) * max(1, 72 / length)).cumsum(axis=1)
    rng = np.random.default_rng(0)
    steps = [rng.integers(len(states), size=4 * count)]
    while len(steps) < length:
        steps.append((rng.random((4 * count, 1)) > chances[steps[-1], :-1]).sum(axis=1))
    distinct = pd.DataFrame(np.array(steps, np.int8).T).drop_duplicates().to_numpy()[:count]
    return pd.DataFrame(states[distinct], columns=[f"T{step + 1}" for step in range(length)])


def peer(program: str, flag: str, probe: str, script: str, file: Path) -> list[float] | None:
    def run(*words: object) -> subprocess.CompletedProcess[str]:
        alone = os.environ | {"OMP_NUM_THREADS": "1", "MPLBACKEND": "agg"}
        line = [program, flag, *map(str, words)]
        return subprocess.run(line, capture_output=True, text=True, env=alone)

    if not shutil.which(program) or run(probe).returncode:
        return None
    done = run(script, file)
    if done.returncode:
        raise RuntimeError(f"{program} failed:\n{done.stderr}")
    return [float(word) for word in done.stdout.split()[-2:]]


def ours(sequences: pd.DataFrame) -> list[float]:
    lists = sequences.to_numpy().tolist()

    def matrix() -> np.ndarray:
        return sc.pairwise_distances(lists, "om", costs="transitions").compute(scheduler="sync")

    mean = float(matrix().mean(dtype=float))
    return [seconds(matrix), mean]


def main() -> None:
    data = data_folder()
    peers = {
        "TraMineR": (os.environ.get("RSCRIPT", "Rscript"), "-e", "library(TraMineR)", TRAMINER),
        "Sequenzo": (
            os.environ.get("SEQUENZO_PYTHON", sys.executable),
            "-c",
            "import sequenzo",
            SEQUENZO,
        ),
    }
    row = table(
        "Optimal matching, from lists to the matrix",
        *("Length", "Sequences", "Peer", "Peer, s", "Ours, s", "Times as fast", "Target", "Aim"),
        "Mean distance, peer / ours",
    )
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "states.csv"
        for length, count in SIZES.items():
            sequences = careers(data, count, length)
            sequences.to_csv(file, index=False)
            own, mean = ours(sequences)
            for name, how in peers.items():
                if (found := peer(*how, file)) is None:
                    row(length, len(sequences), name, "absent", own, *[""] * 4)
                    continue
                goals = (10, 30) if name == "TraMineR" else ("", "")
                means = f"{found[1]:.5f} / {mean:.5f}"
                row(length, len(sequences), name, found[0], own, found[0] / own, *goals, means)

        row = table("Past the peers' limit of 46,340", "Sequences", "Length", "Command, s", "GiB")
        sequences = careers(data, LARGE, 72)
        sequences.to_csv(file, index_label="id")
        options = "--metric", "om", "--costs", "transitions", "-k", 8
        cost = command_cost("sessions", "cluster", file, *options, "-o", Path(folder) / "out")
        row(f"{len(sequences):,}", 72, cost.seconds, cost.gib)


if __name__ == "__main__":
    main()
