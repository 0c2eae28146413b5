"""Workers die, leave and join, and the answers stay the same."""

import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE, Popen

import dask
import pytest
from distributed import get_task_stream

from dask_seqclust.errors import JobError
from dask_seqclust.runtime import tasks
from dask_seqclust.runtime.cluster import connect
from dask_seqclust.runtime.launch.local import local_cluster
from tests.jobs import OTHER_METHODS, eventually


def process_ids(client):
    client.wait_for_workers(2, timeout=60)
    return set(client.run(os.getpid).values())


@pytest.mark.parametrize(
    ("name", "task", "nth"),
    [
        ("sessions", "read-events", 1),
        ("sessions", "align-block", 2),
        ("sessions", "sweep-panel", 2),
        ("snippets", "cluster-queries", 2),
    ],
)
def test_one_worker_killed(victim, strike, job, undisturbed, name, task, nth):
    before = process_ids(victim)
    with strike(victim, task, lambda: signal.raise_signal(signal.SIGKILL), nth):
        assert job(name, victim) == undisturbed[name]
    assert len(before - process_ids(victim)) == 1


def test_one_worker_killed_under_a_mixture(victim, strike, job):
    undisturbed = job("sessions", victim, method=OTHER_METHODS["mixture"])
    with strike(victim, "find-groups", lambda: signal.raise_signal(signal.SIGKILL), nth=2):
        assert job("sessions", victim, method=OTHER_METHODS["mixture"]) == undisturbed


@pytest.mark.parametrize(
    ("name", "task"), [("sessions", "swap-medoids"), ("snippets", "cluster-queries")]
)
def test_all_workers_killed_and_replaced(victim, strike, job, undisturbed, name, task):
    before = process_ids(victim)

    def kill_all():
        for process in sorted(before, key=lambda process: process == os.getpid()):
            os.kill(process, signal.SIGKILL)

    with strike(victim, task, kill_all):
        assert job(name, victim) == undisturbed[name]
    assert not before & process_ids(victim)


def test_a_worker_that_is_slow_to_come_back_is_not_given_up():
    with dask.config.set({"distributed.deploy.lost-worker-timeout": "1ms"}), connect(1) as client:
        before = client.submit(os.getpid).result()
        os.kill(before, signal.SIGKILL)
        eventually(lambda: not client.nthreads())
        assert client.submit(os.getpid, pure=False).result(timeout=50) != before


def test_a_task_outlives_several_of_its_workers(victim, tmp_path):
    def die_four_times():
        deaths = len(list(tmp_path.iterdir()))
        if deaths < 4:
            (tmp_path / str(deaths)).touch()
            signal.raise_signal(signal.SIGKILL)
        return deaths

    assert victim.submit(die_four_times).result() == 4


def test_a_worker_that_joins_midway_gets_work(job, undisturbed, tmp_path):
    def hold_blocks_until_the_newcomer_has_one():
        from dask_seqclust.sessions.matrix.block import Block

        def slowly(*args, make=Block.__init__, **fields):
            (tmp_path / "begun").touch()
            while not (tmp_path / "joined").exists():
                time.sleep(0.01)
            make(*args, **fields)

        Block.__init__ = slowly

    def join_once_begun(cluster):
        eventually((tmp_path / "begun").exists)
        cluster.scale(2)
        eventually(lambda: any(worker.processing for worker in newcomers(cluster)))
        (tmp_path / "joined").touch()

    def newcomers(cluster):
        return [worker for worker in list(cluster.scheduler.workers.values()) if worker.name == 1]

    with connect(workers=1) as client, ThreadPoolExecutor() as pool:
        client.run(hold_blocks_until_the_newcomer_has_one)
        joining = pool.submit(join_once_begun, client.cluster)
        with get_task_stream(client) as stream:
            assert job("sessions", client) == undisturbed["sessions"]
        joining.result()
    assert len({task["worker"] for task in stream.data if "align-block" in task["key"][0]}) == 2


def test_the_job_stops_when_all_workers_are_gone_for_good():
    def lose_all_workers():
        with connect(workers=1, timeout=0.5) as client:
            waiting = tasks.keep([tasks.TaskGroup("wait").call(time.sleep, 600)], wait=False)
            client.cluster.scale(0)
            tasks.gather(waiting, "Waiting")

    with pytest.raises(JobError, match=r"all workers left, and none came within 0\.5 s"):
        lose_all_workers()


def test_a_newcomer_with_another_version_stops_the_job():
    def let_it_join():
        with connect(scheduler=cluster.scheduler_address) as client:
            waiting = client.submit(abs, -1, workers=["absent"])
            older = "import dask_seqclust; dask_seqclust.__version__ = '0.0.1'"
            cluster.new_spec["options"]["preload"] = [older]
            cluster.scale(2)
            waiting.result()

    with (
        local_cluster(n_workers=1, dashboard_address="127.0.0.1:0") as cluster,
        pytest.raises(JobError, match=r"has .* 0\.0\.1"),
    ):
        let_it_join()


def test_the_job_stops_when_the_scheduler_dies():
    def lose_the_scheduler():
        with connect(scheduler=host.stdout.readline().strip()):
            waiting = tasks.keep([tasks.TaskGroup("wait").call(time.sleep, 600)], wait=False)
            host.kill()
            tasks.gather(waiting, "Waiting")

    serve = (
        "from dask_seqclust.runtime.launch.local import local_cluster\n"
        "with local_cluster(n_workers=1, processes=False) as cluster:\n"
        "    print(cluster.scheduler_address, flush=True)\n"
        "    input()"
    )
    with (
        Popen([sys.executable, "-c", serve], stdin=PIPE, stdout=PIPE, text=True) as host,
        pytest.raises(JobError, match="lost the connection"),
    ):
        lose_the_scheduler()
