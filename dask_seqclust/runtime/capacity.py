"""How much data the workers can hold."""

import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

import dask

from dask_seqclust.runtime.tasks import current_client

_USABLE = 0.6  # of a worker's memory: Dask spills the rest


class Capacity(NamedTuple):
    memory: int
    disk: int


def capacity() -> Capacity:
    """Without a client, this process's memory. Dask's local scheduler does not spill."""
    from distributed.system import MEMORY_LIMIT

    client = current_client()
    if client is None:
        return Capacity(int(0.8 * MEMORY_LIMIT), 0)
    client.wait_for_workers(1, timeout=dask.config.get("seqclust.worker-timeout", None))
    answers = client.run(_room, on_error="return").values()
    workers = [answer for answer in answers if not isinstance(answer, Exception)]
    if not workers:  # they died as they were asked, and nothing is known of their successors
        return Capacity(sys.maxsize, 0)
    # Workers that are queued, or that an adaptive cluster would add, count like those that came.
    growth = max(1, dask.config.get("seqclust.expected-workers", 0) / len(workers))
    disks = {(host, device): free for host, device, _, free in workers}
    memory = _USABLE * sum(limit for _, _, limit, _ in workers)
    return Capacity(int(growth * memory), int(growth * sum(disks.values())))


def _room(dask_worker: Any) -> tuple[str, int, int, int]:
    from distributed.system import MEMORY_LIMIT

    folder, memory = Path(dask_worker.local_directory), dask_worker.memory_manager
    spills = hasattr(memory.data, "disk")
    free = min(shutil.disk_usage(folder).free, memory.max_spill or 2**62) if spills else 0
    return dask_worker.ip, folder.stat().st_dev, memory.memory_limit or MEMORY_LIMIT, free
