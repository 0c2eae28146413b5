"""`dask scheduler` and `dask worker` with TLS, each on a network host of its own."""

import subprocess

import pytest
from distributed import Client, Security

from tests.jobs import run

SCHEDULER = "tls://10.99.0.2:8786"


@pytest.fixture(scope="module")
def config(daemon, shipped, certificates, inputs, folder):
    """The client is on a bridge with three hosts, which cannot see its input or its `private`."""
    private = folder / "private"
    private.mkdir()
    steps = ["link add hub type bridge", "addr add 10.99.0.1/24 dev hub", "link set hub up"]
    for host in (2, 3, 4):
        steps += [
            f"netns add host{host}",
            f"link add wire{host} type veth peer name eth0 netns host{host}",
            f"link set wire{host} master hub up",
            f"-n host{host} addr add 10.99.0.{host}/24 dev eth0",
            f"-n host{host} link set eth0 up",
            f"-n host{host} link set lo up",
        ]
    for step in steps:
        subprocess.run(["ip", *step.split()], check=True)

    def start(host, command):
        hide = f"mount -t tmpfs tmpfs {inputs.folder} && mount -t tmpfs tmpfs {private}"
        tls = " ".join(
            f"--tls-{option} {certificates}/{name}.pem"
            for option, name in {"ca-file": "ca", "cert": "cert", "key": "key"}.items()
        )
        line = f"{hide} && exec {command} {tls} --dashboard-address 127.0.0.1:8787"
        daemon("ip", "netns", "exec", f"host{host}", "sh", "-c", line)

    start(2, "dask scheduler --host 10.99.0.2")
    for host in (3, 4):
        start(host, f"dask worker {SCHEDULER} --nthreads 1 --memory-limit 2GiB")
    with Client(SCHEDULER, security=security(certificates), timeout=120) as client:
        client.wait_for_workers(2, timeout=120)
    yield shipped(
        "scheduler-tls.yaml", {"scheduler.example.org": "10.99.0.2", "~/.dask/tls": certificates}
    )
    subprocess.run(["ip", "link", "delete", "hub"], check=True)


def security(certificates):
    return Security(
        tls_ca_file=str(certificates / "ca.pem"),
        tls_client_cert=str(certificates / "cert.pem"),
        tls_client_key=str(certificates / "key.pem"),
    )


def test_check_reports_both_hosts(config):
    report = run("cluster", "check", "--cluster", config).stdout
    assert "tls://10.99.0.3:" in report
    assert "tls://10.99.0.4:" in report


def test_local_input_reaches_workers_that_cannot_see_it(
    config, certificates, inputs, expected, tmp_path
):
    assert inputs.all_answers(tmp_path, "--cluster", config) == expected
    with Client(SCHEDULER, security=security(certificates)) as left_running:
        assert list(left_running.run(inputs.log.exists).values()) == [False, False]


def test_a_store_that_only_the_client_sees_is_refused(config, inputs, folder, tmp_path):
    store = folder / "private" / "store"
    done = run(*inputs.sessions_job(tmp_path), "--cluster", config, "--store", store, status=2)
    assert "does not share this store" in done.stderr


def test_a_client_without_certificates_is_turned_away(config):
    done = run("cluster", "check", "--scheduler", "tcp://10.99.0.2:8786", status=1)
    assert "no Dask scheduler answers" in done.stderr
