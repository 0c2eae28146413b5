"""Describes a cluster's workers: threads, memory, vector width and versions."""

import platform
from dataclasses import dataclass
from importlib import metadata

from dask.utils import format_bytes
from distributed import Client
from distributed.utils import asciitable

from dask_seqclust import __version__

_LIBRARIES = ("dask", "distributed", "numba", "numpy", "pandas", "polars", "pyarrow")
# LLVM's names, widest first. The kernels work on bytes and shorts, which plain AVX-512F lacks.
_VECTORS = {
    "avx512bw": "512 bits (AVX-512)",
    "avx2": "256 bits (AVX2)",
    "sse2": "128 bits (SSE2)",
    "neon": "128 bits (NEON)",
}


@dataclass(frozen=True)
class WorkerFacts:
    address: str
    threads: int
    memory: int
    vector_width: str
    versions: dict[str, str]


@dataclass(frozen=True)
class Survey:
    scheduler: str
    workers: tuple[WorkerFacts, ...]
    versions: dict[str, str]

    def describe(self) -> str:
        rows = [
            (worker.address, worker.threads, _size(worker.memory), worker.vector_width)
            for worker in self.workers
        ]
        return "\n".join(
            [
                f"Scheduler: {self.scheduler}",
                f"Workers: {len(self.workers)}",
                f"Threads: {sum(worker.threads for worker in self.workers)}",
                f"Memory: {_size(sum(worker.memory for worker in self.workers))}",
                asciitable(["Worker", "Threads", "Memory", "Vector width"], rows),
                asciitable(["Package", "Version here", "On the workers"], self._version_rows()),
            ]
        )

    def _version_rows(self) -> list[tuple[str, str, str]]:
        rows = []
        for package, ours in self.versions.items():
            theirs = {worker.versions[package] for worker in self.workers}
            mark = "" if theirs == {ours} else " (differs)"
            rows.append((package, ours, ", ".join(sorted(theirs)) + mark))
        return rows


def survey(client: Client) -> Survey:
    answers = client.run(_examine)
    cluster = client.scheduler_info(n_workers=-1)
    workers = tuple(
        WorkerFacts(address, worker["nthreads"], worker["memory_limit"] or 0, *answers[address])
        for address, worker in sorted(cluster["workers"].items())
        if address in answers
    )
    return Survey(cluster["address"], workers, _versions())


def _size(memory: int) -> str:
    return format_bytes(memory) if memory else "no limit"


def _examine() -> tuple[str, dict[str, str]]:
    return _vector_width(), _versions()


def _vector_width() -> str:
    """The widest vectors that Numba compiles for here, which its settings can narrow."""
    from numba.core import codegen, config

    chosen = config.CPU_FEATURES
    features = (codegen.get_host_cpu_features() if chosen is None else chosen).split(",")
    return next((_VECTORS[name] for name in _VECTORS if f"+{name}" in features), "128 bits")


def _versions() -> dict[str, str]:
    versions = {"dask-seqclust": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        try:
            versions[library] = metadata.version(library)
        except metadata.PackageNotFoundError:
            versions[library] = "missing"
    return versions
