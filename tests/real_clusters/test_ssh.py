"""An SSH cluster through OpenSSH on loopback."""

import getpass
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.jobs import eventually, listens, run

PORT = 2222


@pytest.fixture(scope="module")
def config(daemon, shipped, certificates, folder):
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qN", "", "-t", "ed25519", "-f", folder / name], check=True)
    (folder / "known").write_text(f"[127.0.0.1]:{PORT} {(folder / 'host.pub').read_text()}")
    (folder / "sshd.conf").write_text(
        f"ListenAddress 127.0.0.1:{PORT}\nHostKey {folder}/host\n"
        f"AuthorizedKeysFile {folder}/user.pub\nStrictModes no\nPasswordAuthentication no\n"
    )
    Path("/run/sshd").mkdir()
    daemon("/usr/sbin/sshd", "-De", "-f", folder / "sshd.conf")
    eventually(lambda: listens(PORT))
    login = {
        "port": PORT,
        "username": getpass.getuser(),
        "client_keys": [str(folder / "user")],
        "known_hosts": str(folder / "known"),
        "config": None,
    }
    return shipped(
        "ssh.yaml",
        {
            "/etc/dask/tls": certificates,
            "n_workers: 4": "n_workers: 1",
            "protocol: tls": "protocol: tls\n    host: 127.0.0.1",
        },
        {"hosts": ["127.0.0.1"] * 3, "remote_python": sys.executable, "connect_options": login},
        wait_for=2,
    )


def remote_processes():
    lines = (" ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"]))
    return [line for line in lines if "dask_spec" in line]


def test_check_finds_workers_that_speak_tls(config):
    assert run("cluster", "check", "--cluster", config).stdout.count("| tls://") == 2


def test_jobs_give_the_local_answers_and_leave_no_process(config, inputs, expected, tmp_path):
    assert inputs.all_answers(tmp_path, "--cluster", config) == expected
    eventually(lambda: not remote_processes())
