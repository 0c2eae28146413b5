"""Reading the same events in each kind of file, at a size and at ten times that."""

import gzip
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import command_cost, seconds, table, warm_cluster

import dask_seqclust as sc


def requests(count: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    visitor = random.integers(count // 8, size=count)
    second = 1_772_323_200 + visitor + random.integers(900, size=count)
    columns = {"visitor": visitor, "ms": second * 1000, "page": random.zipf(1.3, count) % 500}
    return pl.DataFrame(columns).select(
        time=pl.col("ms").cast(pl.Datetime("ms")).dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        remote_addr=pl.format(
            "10.{}.{}.{}", *(pl.col("visitor") // 256**n % 256 for n in range(3))
        ),
        request_uri=pl.format("/page-{}", "page"),
        status=200,
    )


def lines(frame: pl.DataFrame, line: pl.Expr, head: str = "") -> bytes:
    return (head + "\n".join(frame.select(line).to_series()) + "\n").encode()


def w3c(frame: pl.DataFrame, path: Path) -> None:
    when = pl.col("time").str.replace("T", " ").str.strip_suffix("Z")
    line = pl.format("{} {} GET {} 200", when, "remote_addr", "request_uri")
    path.write_bytes(
        lines(frame, line, "#Fields: date time c-ip cs-method cs-uri-stem sc-status\n")
    )


def common_gzipped(frame: pl.DataFrame, path: Path) -> None:
    when = pl.col("time").str.to_datetime(time_zone="UTC").dt.strftime("%d/%b/%Y:%H:%M:%S")
    line = pl.format(
        '{} - - [{} +0000] "GET {} HTTP/1.1" 200 1', "remote_addr", when, "request_uri"
    )
    path.write_bytes(gzip.compress(lines(frame, line), 1))


WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    "common.log.gz": common_gzipped,
    "w3c.log": w3c,
    "events.jsonl": pl.DataFrame.write_ndjson,
    "events.csv": pl.DataFrame.write_csv,
    "events.parquet": pl.DataFrame.write_parquet,
}


def main() -> None:
    sizes = (100_000, 1_000_000)
    columns = ("File", "Python, 100,000, s", "Python, 1 million, s", "Command, 1 million, s")
    row = table("Reading each format", *columns)
    with tempfile.TemporaryDirectory() as folder, warm_cluster():
        for name, write in WRITERS.items():
            path, times = Path(folder) / name, []
            for size in sizes:
                write(requests(size), path)
                times.append(seconds(partial(sc.read_sessions, path), repeats=2))
            command = command_cost("sessions", "read", path, "-o", Path(folder) / "out.parquet")
            row(name, *times, command.seconds)


if __name__ == "__main__":
    main()
