"""A batch of queries on one worker and on two, through Python and the command line."""

import tempfile
from functools import partial
from pathlib import Path

import polars as pl
from harness import command_cost, data_folder, seconds, table, warm_cluster

import dask_seqclust as sc
from dask_seqclust.snippets.read import read_queries

RESULTS_A_QUERY = 20


def batch_of(count: int, data: Path) -> pl.DataFrame:
    """`count` queries, each a different draw from the results of one of AMBIENT's."""
    texts = ["title", "snippet", "url"]
    real = read_queries(data / "snippets" / "ambient").table
    pools = real.select("query", *texts).explode(texts).partition_by("query")
    return pl.concat(
        pools[number % len(pools)]
        .sample(RESULTS_A_QUERY, seed=number)
        .with_columns(pl.col("query") + f" {number}")
        for number in range(count)
    )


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
            frame = batch_of(count, data)
            one, two = timed(frame, 1), timed(frame, 2)
            row(f"{count:,}", name, one, two, one / two, "1.7" if count == 10_000 else "")


if __name__ == "__main__":
    main()
