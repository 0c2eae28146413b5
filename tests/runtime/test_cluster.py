import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from itertools import chain

import polars
import psutil
import pytest
from distributed import LocalCluster

import dask_seqclust
from dask_seqclust.cli.head_start import WORKER_MODULES
from dask_seqclust.errors import JobError
from dask_seqclust.runtime.cluster import connect
from dask_seqclust.runtime.launch.forkserver import WORKER_ENVIRONMENT
from tests.jobs import CONFIGS, eventually

BUSY_CLIENT = """
import time
from dask_seqclust.runtime.cluster import connect
with connect(workers=1) as client:
    task = client.submit(time.sleep, 600)
    print("busy", flush=True)
    task.result()
"""
STUCK_CLUSTER = """
import asyncio, distributed
class Scheduler(distributed.deploy.ProcessInterface):
    async def start(self):
        await asyncio.Event().wait()
class Cluster(distributed.SpecCluster):
    def __init__(self):
        super().__init__(scheduler={"cls": Scheduler})
"""
CALLER = """
import gc, multiprocessing, os, signal, warnings, dask, psutil
from dask_seqclust.runtime.cluster import connect
def state():
    handlers = [signal.getsignal(kind) for kind in (signal.SIGINT, signal.SIGTERM)]
    servers = [one for one in psutil.Process().children() if "forkserver" in str(one.cmdline())]
    settings = repr(dask.config.get("distributed")), gc.get_threshold(), gc.get_freeze_count()
    return dict(os.environ), handlers, servers, settings, list(warnings.filters)
before = state()
with connect(workers=1) as client:
    assert client.submit(os.getenv, "MALLOC_TRIM_THRESHOLD_").result() == str(2**25)
assert state() == before
"""


@pytest.fixture
def empty_cluster():
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as empty:
        yield empty


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_the_default_cluster_is_quiet_private_and_closed_after_an_error(capfd):
    def fail_on_it():
        with connect(workers=2) as client:
            workers.extend(map(psutil.Process, client.run(os.getpid).values()))
            assert list(client.nthreads().values()) == [1, 1]
            assert client.submit(lambda: polars.thread_pool_size()).result() == 1
            for process in (psutil.Process(), *workers):
                listeners = [c for c in process.net_connections() if c.status == "LISTEN"]
                assert {listener.laddr.ip for listener in listeners} == {"127.0.0.1"}
            client.submit(divmod, 1, 0).result()

    workers = []
    with socket.socket() as rival:
        with suppress(OSError):
            rival.bind(("127.0.0.1", 8787))
            rival.listen()
        with pytest.raises(ZeroDivisionError):
            fail_on_it()
    assert len({worker.pid for worker in workers} - {os.getpid()}) == 2
    assert not any(map(alive, workers))
    [note] = capfd.readouterr().err.splitlines()
    assert note.startswith("Dashboard: http://127.0.0.1:")


@pytest.mark.parametrize("kind", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_a_client_that_is_stopped(kind):
    line = [sys.executable, "-c", BUSY_CLIENT]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen(line, start_new_session=True, **pipes) as client:
        assert client.stdout.readline() == "busy\n"
        family = client.children(recursive=True)
        (os.killpg if kind == signal.SIGINT else os.kill)(client.pid, kind)  # as a terminal does
        notes = client.communicate(timeout=60)[1]
    eventually(lambda: not any(map(alive, family)))
    if kind == signal.SIGTERM:
        assert (client.returncode, len(notes.splitlines())) == (143, 1)
    assert notes.count("Traceback") <= 1  # the client's own KeyboardInterrupt


def test_a_script_finds_its_process_as_it_was():
    bare = {name: os.environ[name] for name in os.environ.keys() - WORKER_ENVIRONMENT.keys()}
    done = subprocess.run([sys.executable, "-c", CALLER], env=bare, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_check_reports_a_joined_cluster_and_leaves_it_running(cli, client):
    report = cli("cluster", "check").stdout
    assert "Workers: 2\nThreads: 2\nMemory: " in report
    assert report.count(" bits") == 2
    assert report.count(dask_seqclust.__version__) >= 2
    assert client.submit(abs, -1).result() == 1


def test_check_starts_the_cluster_of_a_file(cli):
    done = cli("cluster", "check", "--cluster", CONFIGS / "local.yaml", computes=False)
    assert "Workers: 2\nThreads: 2\nMemory: 8.00 GiB" in done.stdout


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["--workers", 1, "--cluster", "a.yaml"], "give one"),
        (["--cluster", "absent.yaml"], "absent.yaml: No such file"),
        (["--scheduler", "nonsense://127.0.0.1:1"], "names no scheduler"),
        (["--scheduler", ""], "names no scheduler"),
        (["--scheduler", "127.0.0.1"], "names no scheduler"),
        (["--worker-timeout", "-1"], "no length of time"),
    ],
)
def test_a_bad_choice_of_cluster_is_a_usage_error(cli, words, problem):
    done = cli("cluster", "check", *words, computes=False)
    assert (done.exit_code, len(done.stderr.splitlines())) == (2, 1)
    assert problem in done.stderr


def test_a_scheduler_that_does_not_answer():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(JobError, match=f"no Dask scheduler answers at {address}"):
            connect(scheduler=address, timeout=0.2).__enter__()


def test_a_cluster_that_never_comes_up(command, tmp_path):
    (tmp_path / "stuck.py").write_text(STUCK_CLUSTER)
    (tmp_path / "stuck.yaml").write_text("class: stuck.Cluster\ntimeout: 0.5s")
    done = command("cluster", "check", "--cluster", "stuck.yaml", cwd=tmp_path, timeout=60)
    [line] = done.stderr.splitlines()
    assert (done.returncode, "stuck.yaml: no scheduler came within 0.5 s" in line) == (1, True)


def test_no_worker_within_the_timeout(empty_cluster):
    with pytest.raises(JobError, match=r"no worker came within 0\.2 s"):
        connect(scheduler=empty_cluster.scheduler_address, timeout=0.2).__enter__()


@pytest.mark.parametrize(
    ("preload", "problem"),
    [
        ("import sys; sys.modules['dask_seqclust'] = None", "lacks dask-seqclust"),
        ("import dask_seqclust; dask_seqclust.__version__ = '0.0.1'", "has dask-seqclust 0.0.1"),
        ("import dask_seqclust.runtime.build as f; f.BUILD = 'x'", "has .* build x"),
    ],
)
def test_a_worker_with_other_software_stops_the_job(empty_cluster, preload, problem):
    address = empty_cluster.scheduler_address
    empty_cluster.new_spec["options"]["preload"] = [preload]
    empty_cluster.scale(1)
    with pytest.raises(JobError, match=rf"worker tcp://\S+ {problem}"):
        connect(scheduler=address).__enter__()


def test_what_is_imported_before_workers_fork_starts_no_thread():
    modules = ["dask_seqclust.runtime.launch.local", *chain(*WORKER_MODULES.values())]
    count = f"import psutil, {', '.join(modules)}; print(psutil.Process().num_threads())"
    environment = os.environ | WORKER_ENVIRONMENT
    assert int(subprocess.check_output([sys.executable, "-c", count], env=environment)) == 1
