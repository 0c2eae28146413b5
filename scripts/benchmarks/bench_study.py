"""The standard study of state sequences: its time, its size limit, and what sampling costs."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from harness import command_cost, data_folder, seconds, table, warm_cluster
from session_data import FILES

import dask_seqclust as sc
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.hierarchy.growing import WHOLE_TREE_SESSIONS
from dask_seqclust.sessions.quality.discrepancy import analyse_discrepancy

STUDY = ("--metric", "om", "--costs", "transitions", "--method", "ward", "-k", "2-10")


def more_lives(mvad: pd.DataFrame, distinct: int) -> pd.DataFrame:
    """mvad's histories, each with its clock run unevenly and one short spell put in."""
    rng, months = np.random.default_rng(0), mvad.loc[:, "Jul.93":]
    codes, states = pd.factorize(months.to_numpy().ravel())
    people, length = rng.integers(len(mvad), size=2 * distinct), months.shape[1]
    clocks = rng.integers(0, 3, (len(people), length)).cumsum(axis=1).clip(max=length - 1)
    lives = codes.astype(np.uint8).reshape(months.shape)[people[:, None], clocks]
    since = np.arange(length) - rng.integers(length, size=(len(people), 1))
    spell = (since >= 0) & (since < rng.integers(1, 7, (len(people), 1)))
    lives = np.where(spell, rng.integers(len(states), size=(len(people), 1), dtype=np.uint8), lives)
    kept = np.sort(np.unique(lives.view(f"V{length}"), return_index=True)[1])[:distinct]
    found = {
        month: pd.Categorical.from_codes(column, states)
        for month, column in zip(months.columns, lives[kept].T, strict=True)
    }
    return pd.DataFrame(found).assign(gcse5eq=mvad["gcse5eq"].to_numpy()[people[kept]])


def commands(mvad: pd.DataFrame, folder: Path) -> None:
    row = table(
        "Ward on 72 months, with k from 2 to 10 and one covariate (target: 200,000 go through)",
        *("Input", "Rows", "Tree", "Command, s", "GiB"),
    )
    for name, lives, tree in [
        ("mvad", mvad, "whole"),
        ("drawn from mvad", more_lives(mvad, WHOLE_TREE_SESSIONS), "whole"),
        ("drawn from mvad", more_lives(mvad, 200_000), "of representatives"),
    ]:
        pl.from_pandas(lives).write_csv(file := folder / "lives.csv")
        cost = command_cost(
            "sessions", "cluster", file, *STUDY, "--by", "gcse5eq", "-o", folder / "out"
        )
        row(name, f"{len(lives):,}", tree, cost.seconds, cost.gib)


def representatives(mvad: pd.DataFrame) -> None:
    row = table("8,000 sequences in five clusters", "Tree", "ASW", "R²")
    sequences = sc.read_sessions(more_lives(mvad, 8_000))
    for search, tree in (("exact", "whole"), ("sample", "of representatives")):
        options = {"metric": "om", "costs": "transitions", "search": search}
        [found] = sc.cluster_sessions(sequences, [5], method="ward", **options).k_range.rows
        row(tree, found.asw, found.r2)


def covariate(data: Path) -> None:
    row = table("Discrepancy analysis of MSNBC (target: about 1 s)", "Values", "Sample", "s")
    sessions, rng = sc.read_sessions(data / FILES["MSNBC"]), np.random.default_rng(0)
    for count in (2, 8):
        values = pl.Series(rng.integers(count, size=len(sessions))).cast(pl.String)
        test = partial(analyse_discrepancy, sessions, values, None, Measure(), 0)
        row(count, f"{test().sessions:,}", seconds(test, repeats=1))


if __name__ == "__main__":
    histories = pd.read_csv(data_folder() / "states" / "mvad.csv.gz")
    with tempfile.TemporaryDirectory() as name:
        commands(histories, Path(name))
    with warm_cluster():
        representatives(histories)
        covariate(data_folder())
