"""How much data the workers can hold."""

import shutil
from pathlib import Path
from typing import Any, NamedTuple

import dask
from dask.utils import parse_bytes

from dask_seqclust.errors import JobError
from dask_seqclust.files.locations import cause
from dask_seqclust.runtime.tasks import current_client

_USABLE = 0.6  # of a worker's memory: Dask spills the rest
_ATTEMPTS = 5  # workers may die as they are asked


class Capacity(NamedTuple):
    memory: int
    disk: int


def capacity() -> Capacity:
    """Without a client, this process's memory. Dask's local scheduler does not spill."""
    from distributed.system import MEMORY_LIMIT

    client = current_client()
    if client is None:
        return Capacity(int(0.8 * MEMORY_LIMIT), 0)
    for _ in range(_ATTEMPTS):
        client.wait_for_workers(1, timeout=dask.config.get("seqclust.worker-timeout", None))
        known = client.scheduler_info(n_workers=-1)["workers"]
        answers = client.run(_room, workers=list(known), on_error="return")
        if rooms := {at: room for at, room in answers.items() if not isinstance(room, Exception)}:
            break
    else:
        reasons = "; ".join(set(map(cause, answers.values()))) or "all have left"
        raise JobError(f"no worker can say how much room it has ({reasons}); look at their logs")
    # Workers that are queued, or that an adaptive cluster would add, count like those that came.
    growth = max(1, dask.config.get("seqclust.expected-workers", 0) / len(rooms))
    disks = {(known[at]["host"], device): room.disk for at, (device, room) in rooms.items()}
    memory = sum(known[at]["memory_limit"] or room.memory for at, (_, room) in rooms.items())
    return Capacity(int(growth * _USABLE * memory), int(growth * sum(disks.values())))


def _room(dask_worker: Any) -> tuple[int, Capacity]:
    """The device that a worker spills to, its machine's memory, and how much it may spill."""
    from distributed.system import MEMORY_LIMIT

    folder = Path(dask_worker.local_directory)
    free = 0 if isinstance(dask_worker.data, dict) else shutil.disk_usage(folder).free
    allowed = parse_bytes(dask.config.get("distributed.worker.memory.max-spill") or free)
    return folder.stat().st_dev, Capacity(MEMORY_LIMIT, min(free, allowed))
