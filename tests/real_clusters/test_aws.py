"""What dask-cloudprovider would have each instance run for aws.yaml. No instance is asked for.

Its own classes write the start-up scripts. Those run here, with stand-ins for the commands that
need Ubuntu, AWS or Docker, so a real scheduler and worker start as they would in the container.
"""

import os
import signal
import subprocess
from functools import partial
from types import SimpleNamespace

import dask
import pytest
import yaml
from dask_cloudprovider.aws.ec2 import EC2Scheduler, EC2Worker
from dask_cloudprovider.generic.vmcluster import VMCluster
from distributed import Security

from dask_seqclust.runtime.launch.config import read_config
from tests.jobs import CONFIGS, eventually, listens

REGISTRY = "123456789012.dkr.ecr.eu-west-1.amazonaws.com"
IMAGE = f"{REGISTRY}/seqclust:1"
PORT = 18790
MOST_USER_DATA = 16_384
STAND_INS = f"""
apt-get() {{ :; }}
shutdown() {{ :; }}
aws() {{ echo "password of $*"; }}
docker() {{
    if [ "$1" = login ]; then echo "$(cat) to $*" >login; return; fi
    while [ "$1" != {IMAGE} ]; do shift; done
    shift
    exec "$@"
}}
"""


@pytest.fixture
def options(monkeypatch):
    for name in ("VPC", "SUBNET", "SECURITY_GROUP", "INSTANCE_PROFILE"):
        monkeypatch.setenv(f"SEQCLUST_{name}", "example")
    monkeypatch.setenv("SEQCLUST_IMAGE", IMAGE)
    return read_config(CONFIGS / "aws.yaml").options


def user_data(options, security, bootstrap):
    """The scheduler's and a worker's, with the settings that `VMCluster` would pass on."""
    comm = {
        "default-scheme": "tls",
        "require-encryption": True,
        "tls.ca-file": security.tls_ca_file,
    }
    for role in ("scheduler", "worker", "client"):
        for part in ("key", "cert"):
            comm[f"tls.{role}.{part}"] = getattr(security, f"tls_{role}_{part}")
    shared = {name: options[name] for name in ("docker_image", "env_vars", "extra_bootstrap")}
    shared |= {"cluster": SimpleNamespace(uuid="run"), "config": {}, "bootstrap": bootstrap}
    shared |= {"instance_tags": {}, "volume_tags": {}, "use_private_ip": True}
    here = {"host": "127.0.0.1"}
    with dask.config.set({f"distributed.comm.{key}": value for key, value in comm.items()}):
        scheduler = EC2Scheduler(
            scheduler_options=options["scheduler_options"] | here | {"port": PORT}, **shared
        )
        worker = EC2Worker(
            f"tls://127.0.0.1:{PORT}",
            worker_class="dask.distributed.Nanny",
            worker_options=options["worker_options"] | here,
            **shared,
        )
    writer = SimpleNamespace(debug=False)
    writer.render_cloud_init = partial(VMCluster.render_cloud_init, writer)
    return [VMCluster.render_process_cloud_init(writer, one) for one in (scheduler, worker)]


def test_the_start_up_scripts_fit_ec2s_limit(options):
    for script in user_data(options, Security.temporary(), bootstrap=True):
        assert len(script.encode()) < MOST_USER_DATA


def test_the_instance_profile_is_written_as_ec2_takes_it(options):
    from botocore.loaders import Loader

    shapes = Loader().load_service_model("ec2", "service-2")["shapes"]
    members = shapes["IamInstanceProfileSpecification"]["members"]
    assert options["iam_instance_profile"].keys() <= members.keys()


def test_the_start_up_scripts_log_in_and_make_a_cluster(options, inputs, expected, tmp_path):
    security, started = Security.temporary(), []
    files = {"tls_ca_file": tmp_path / "cert", "tls_client_cert": tmp_path / "cert"}
    files["tls_client_key"] = tmp_path / "key"
    files["tls_client_cert"].write_text(security.tls_client_cert)
    files["tls_client_key"].write_text(security.tls_client_key)
    joining = {
        "address": f"tls://127.0.0.1:{PORT}",
        "security": {"require_encryption": True} | {key: str(files[key]) for key in files},
    }
    config = tmp_path / "join.yaml"
    config.write_text(yaml.safe_dump({"class": "distributed.Client", "options": joining}))
    try:
        for script in user_data(options, security, bootstrap=False):
            lines = "\n".join([STAND_INS, *yaml.safe_load(script)["runcmd"]])
            started.append(
                subprocess.Popen(["bash", "-c", lines], cwd=tmp_path, start_new_session=True)
            )
            eventually(lambda: listens(PORT))
        assert inputs.answers(tmp_path / "out", "--cluster", config) == expected["both jobs"]
    finally:
        for process in started:
            os.killpg(process.pid, signal.SIGKILL)
    assert (tmp_path / "login").read_text() == (
        "password of ecr get-login-password --region eu-west-1 "
        f"to login --username AWS --password-stdin {REGISTRY}\n"
    )
