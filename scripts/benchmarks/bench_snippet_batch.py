"""A batch of queries on one worker and on two, through Python and the command line."""

import tempfile
from functools import partial
from pathlib import Path

import polars as pl
from harness import command_cost, data_folder, seconds, table, warm_cluster
from result_data import batch_of

import dask_seqclust as sc

RESULTS_A_QUERY = 20


def in_python(frame: pl.DataFrame, workers: int) -> float:
    with warm_cluster(workers):
        sc.cluster_queries(frame.head(2_000))
        return seconds(partial(sc.cluster_queries, frame), repeats=1)


def by_command(frame: pl.DataFrame, workers: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "results.jsonl"
        frame.write_ndjson(file)
        return command_cost("snippets", "cluster", file, "-o", folder, "--workers", workers).seconds


def main() -> None:
    data = data_folder()
    title = f"A batch of queries with {RESULTS_A_QUERY} results each"
    row = table(title, "Queries", "Through", "1 worker, s", "2 workers, s", "Speed-up", "Target")
    for name, timed in [("Python", in_python), ("command line", by_command)]:
        for count in (1_000, 10_000):
            frame = batch_of(count, RESULTS_A_QUERY, data / "snippets" / "ambient").drop("gold")
            one, two = timed(frame, 1), timed(frame, 2)
            row(f"{count:,}", name, one, two, one / two, "1.7" if count == 10_000 else "")


if __name__ == "__main__":
    main()
