"""Describes a cluster's workers: threads, memory, vector width and versions."""

from typing import Any

from dask.utils import format_bytes
from distributed import Client
from distributed.utils import asciitable

_LIBRARIES = (
    "dask_seqclust",
    "dask",
    "distributed",
    "numba",
    "numpy",
    "pandas",
    "polars",
    "pyarrow",
)
# LLVM's names, widest first. The kernels work on bytes and shorts, which plain AVX-512F lacks.
_VECTORS = {
    "avx512bw": "512 bits (AVX-512)",
    "avx2": "256 bits (AVX2)",
    "sse2": "128 bits (SSE2)",
    "neon": "128 bits (NEON)",
}


def survey(client: Client) -> str:
    widths, cluster = client.run(_vector_width), client.scheduler_info(n_workers=-1)
    workers = {at: worker for at, worker in sorted(cluster["workers"].items()) if at in widths}
    rows = [
        (address, worker["nthreads"], _size(worker["memory_limit"]), widths[address])
        for address, worker in workers.items()
    ]
    return "\n".join(
        [
            f"Scheduler: {cluster['address']}",
            f"Workers: {len(workers)}",
            f"Threads: {sum(worker['nthreads'] for worker in workers.values())}",
            f"Memory: {_size(sum(worker['memory_limit'] or 0 for worker in workers.values()))}",
            asciitable(["Worker", "Threads", "Memory", "Vector width"], rows),
            asciitable(["Package", "Version here", "On the workers"], _version_rows(client)),
        ]
    )


def _version_rows(client: Client) -> list[tuple[str, str, str]]:
    found: Any = client.get_versions(packages=_LIBRARIES)
    rows = []
    for package in ("python", *_LIBRARIES):
        ours = found["client"]["packages"][package]
        theirs = {worker["packages"][package] or "missing" for worker in found["workers"].values()}
        mark = "" if theirs == {ours} else " (differs)"
        rows.append((package.replace("_", "-"), ours, ", ".join(sorted(theirs)) + mark))
    return rows


def _size(memory: int) -> str:
    return format_bytes(memory) if memory else "no limit"


def _vector_width() -> str:
    """The widest vectors that Numba compiles for here, which its settings can narrow."""
    from llvmlite.binding import get_host_cpu_features
    from numba import config

    chosen = config.CPU_FEATURES
    features = (get_host_cpu_features().flatten() if chosen is None else chosen).split(",")
    usable = (name for name in _VECTORS if config.ENABLE_AVX or not name.startswith("avx"))
    return next((_VECTORS[name] for name in usable if f"+{name}" in features), "128 bits")
