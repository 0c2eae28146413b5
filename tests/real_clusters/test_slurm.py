"""Debian's Slurm, with this machine as its one node."""

import os
import signal
import subprocess

import pytest

from tests.jobs import eventually, run, start

SETTINGS = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=/run/munge/socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8192
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=closed Nodes=ALL State=DOWN
"""
SMALL_JOBS = {"cores": 1, "processes": 1, "memory": "2 GiB", "interface": "lo"}


def ask(*words):
    return subprocess.run(words, capture_output=True, text=True).stdout.strip()


@pytest.fixture(scope="module")
def config(daemon, shipped, folder):
    # Slurm resolves no address on a machine whose only one is 127.0.0.1.
    subprocess.run(["ip", "addr", "add", "127.0.0.2/8", "dev", "lo"], check=True)
    (folder / "slurm.conf").write_text(SETTINGS.format(folder=folder))
    key = folder / "munge.key"
    key.touch(0o600)
    key.write_bytes(os.urandom(128))
    os.mkdir("/run/munge")  # noqa: PTH102
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        files = [f"--key-file={key}", "--socket=/run/munge/socket", "--seed-file=/run/munge/seed"]
        daemon("munged", "--foreground", "--force", *files)
        eventually(lambda: ask("munge", "-n", "--socket=/run/munge/socket"))
        daemon("slurmctld", "-D")
        daemon("slurmd", "-D")
        eventually(lambda: ask("sinfo", "-h", "-p", "main", "-o", "%T") == "idle")
        places = {"log_directory": str(folder), "shared_temp_directory": str(folder)}
        yield lambda queue="main", **settings: shipped(
            "slurm.yaml", options=SMALL_JOBS | places | {"queue": queue}, **settings
        )


def queue_is_empty():
    return not ask("squeue", "-h")


def test_jobs_give_the_local_answers_and_leave_the_queue_empty(config, inputs, expected, tmp_path):
    assert inputs.all_answers(tmp_path, "--cluster", config(workers=2)) == expected
    eventually(queue_is_empty)


def test_an_adaptive_cluster_speaks_tls(config):
    adaptive = config(workers={"minimum": 1, "maximum": 2})
    assert "| tls://" in run("cluster", "check", "--cluster", adaptive).stdout
    eventually(queue_is_empty)


def test_jobs_that_never_start_are_withdrawn(config):
    stuck = config("closed", workers=2, timeout="3s")
    assert "no worker came" in run("cluster", "check", "--cluster", stuck, status=1).stderr
    eventually(queue_is_empty)


@pytest.mark.parametrize("kind", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_withdraws_the_jobs(config, kind):
    with start("cluster", "check", "--cluster", config("closed", workers=2)) as command:
        eventually(lambda: len(ask("squeue", "-h").splitlines()) == 2)
        command.send_signal(kind)
        notes = command.communicate(timeout=60)
        assert command.returncode == (1 if kind == signal.SIGINT else 143), notes
    eventually(queue_is_empty)
