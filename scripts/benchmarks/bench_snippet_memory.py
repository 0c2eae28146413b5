"""The client's memory as a batch grows to a million tiny queries.

The scheduler and the workers are other processes. A million queries take several minutes;
`--queries 100000` stops at a tenth.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
import psutil
from harness import table, warm_cluster

SNIPPETS = ["green tea leaves", "green tea pot", "black coffee"]
QUERIES_AT_ONCE = 100_000


def write_queries(path: Path, count: int) -> None:
    """Each query's rows lie apart: the first results of many queries, then their second."""
    with path.open("wb") as file:
        for start in range(0, count, QUERIES_AT_ONCE):
            numbers = pl.int_range(start, min(start + QUERIES_AT_ONCE, count))
            for snippet in SNIPPETS:
                rows = pl.select(query=pl.format("query {}", numbers), snippet=pl.lit(snippet))
                rows.write_ndjson(file)


def client_cost(*words: object) -> tuple[float, int]:
    """A command's wall time, and the peak memory of its own process in MiB."""
    line = [sys.executable, "-m", "dask_seqclust", *map(str, words)]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"{' '.join(line)} failed")
    return time.perf_counter() - start, peak // 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=1_000_000)
    most = parser.parse_known_args()[0].queries
    title = f"Queries of {len(SNIPPETS)} results, by stc on two workers"
    row = table(title, "Queries", "Input, MiB", "Seconds", "Client's peak, MiB", "Target")
    with tempfile.TemporaryDirectory() as scratch, warm_cluster() as client:
        folder = Path(scratch)
        file, joining = folder / "results.jsonl", ("--scheduler", client.scheduler.address)
        for count in (most // 10, most):
            write_queries(file, count)
            cost = client_cost("snippets", "cluster", file, "--method=stc", "-o", folder, *joining)
            written = pl.scan_parquet(folder / "clusters.parquet").select(pl.len()).collect().item()
            assert written == count * len(SNIPPETS)
            row(f"{count:,}", file.stat().st_size // 2**20, *cost, "flat")


if __name__ == "__main__":
    main()
