"""Reading each kind of file, at a size and at ten times that."""

import tempfile
from functools import partial
from pathlib import Path

import result_data
import traffic
from harness import Job, data_folder, growth_table, warm_cluster

import dask_seqclust as sc
from dask_seqclust.snippets.read import read_queries


def read_sessions(path: Path, size: int) -> Job:
    traffic.WRITERS[path.name](traffic.requests(size), path)
    words = "sessions", "read", path, "-o", path.with_name("out.parquet")
    return Job(partial(sc.read_sessions, path), words)


def read_results(path: Path, data_set: Path, size: int) -> Job:
    """No command only reads results, and each reads them with this call."""
    result_data.WRITERS[path.name](result_data.batch_of(size // 50, 50, data_set), path)
    return Job(partial(read_queries, path))


def main() -> None:
    data_set = data_folder() / "snippets" / "semeval2013"
    with tempfile.TemporaryDirectory() as folder, warm_cluster():
        measure = growth_table("Reading requests", (100_000, 1_000_000))
        for name in traffic.WRITERS:
            measure(name, partial(read_sessions, Path(folder, name)))
        measure = growth_table("Reading search results", (20_000, 200_000))
        for name in result_data.WRITERS:
            measure(name, partial(read_results, Path(folder, name), data_set))


if __name__ == "__main__":
    main()
