"""What the benchmarks share: the data folder, clocks, and tables in Markdown."""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil


def data_folder() -> Path:
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[3] / "shared" / "data")
    folder = parser.parse_args().data
    if not folder.is_dir():
        parser.error(f"{folder} is no folder; name the public data sets' folder with --data")
    return folder


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best wall time of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


@dataclass(frozen=True)
class Cost:
    seconds: float
    gib: float


def command_cost(*words: object) -> Cost:
    """Wall time of a `dask-seqclust` command, and the peak memory of all its processes together."""
    line = [sys.executable, "-m", "dask_seqclust", *map(str, words)]
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(line, stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                process.wait(0.1)
        elapsed = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{' '.join(line)} failed:\n{log.read()}")
    return Cost(elapsed, peak / 2**30)


@contextlib.contextmanager
def warm_cluster(workers: int = 2) -> Iterator[object]:
    """The cluster that a command would start."""
    from dask_seqclust.runtime.cluster import connect

    with connect(workers=workers) as client:
        yield client


def table(title: str, *columns: str) -> Callable[..., None]:
    """Print a table's head, and return a function that prints a row."""

    def row(*cells: object) -> None:
        texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
        print(f"| {' | '.join(texts)} |", flush=True)

    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))
    return row


@dataclass(frozen=True)
class Job:
    """The same work as a call, and as the words of a command if there is one."""

    call: Callable[[], object]
    words: Sequence[object] = ()


def growth_table(title: str, sizes: tuple[int, int]) -> Callable[[str, Callable[[int], Job]], None]:
    """Print a table's head, and return a function that times a job at both sizes as a row."""
    row = table(
        f"{title}: {sizes[0]:,}, then {sizes[1]:,}",
        *("Feature", "Python, s", "Larger, s", "Command, s", "Larger, s", "GiB"),
    )

    def measure(name: str, job_of_size: Callable[[int], Job]) -> None:
        calls, commands = [], []
        for size in sizes:
            job = job_of_size(size)
            calls.append(seconds(job.call, repeats=2))
            commands += [command_cost(*job.words)] if job.words else []
        costs = [*(cost.seconds for cost in commands), commands[-1].gib] if commands else [""] * 3
        row(name, *calls, *costs)

    return measure
