import dask
import pytest
from distributed import Client, LocalCluster

from dask_seqclust.errors import JobError
from dask_seqclust.runtime.capacity import capacity

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}


def one_worker():
    return LocalCluster(n_workers=1, processes=False, memory_limit="10 GB", **LOOPBACK)


@pytest.mark.parametrize(
    ("settings", "disk"), [({"max-spill": "1 MB"}, 10**6), ({"target": False, "spill": False}, 0)]
)
def test_the_room_is_what_the_workers_may_use(settings, disk):
    settings = {f"distributed.worker.memory.{key}": value for key, value in settings.items()}
    with dask.config.set(settings), one_worker() as cluster, Client(cluster):
        assert capacity() == (int(0.6 * cluster.scheduler.total_memory), disk)


def test_workers_that_cannot_be_sized_are_not_taken_for_unlimited(monkeypatch):
    with one_worker() as cluster, Client(cluster), monkeypatch.context() as patch:
        patch.delattr(cluster.workers[0], "local_directory")
        with pytest.raises(JobError, match=r"how much room.*local_directory"):
            capacity()
