"""Dask Gateway with its local back end."""

from urllib.request import urlopen

import pytest
from dask_gateway import Gateway

from dask_seqclust.runtime import progress
from dask_seqclust.runtime.cluster import connect
from tests.jobs import eventually, listens

ADDRESS = "http://127.0.0.1:8000"
SETTINGS = """
c.DaskGateway.address = "127.0.0.1:8001"
c.DaskGateway.backend_class = "dask_gateway_server.backends.local.UnsafeLocalBackend"
c.Proxy.address = "127.0.0.1:8000"
c.ClusterConfig.scheduler_cmd = ["dask", "scheduler"]
c.ClusterConfig.worker_cmd = ["dask", "worker"]
c.ClusterConfig.adaptive_period = 0.5
"""


@pytest.fixture(scope="module")
def config(daemon, shipped, folder):
    (folder / "gateway.py").write_text(SETTINGS)
    daemon("dask-gateway-server", "--config", folder / "gateway.py")
    eventually(lambda: listens(8000) and listens(8001))
    return shipped(
        "gateway.yaml",
        options={"address": ADDRESS, "auth": "basic"},
        workers={"minimum": 1, "maximum": 2},
    )


@pytest.mark.filterwarnings("ignore:.*Gateway.__del__")
def test_jobs_give_the_local_answers_and_leave_no_cluster(config, inputs, expected, tmp_path):
    assert inputs.all_answers(tmp_path, "--cluster", config) == expected
    with Gateway(ADDRESS, auth="basic") as gateway:
        assert len(gateway.list_clusters(status=["stopping", "stopped"])) >= 2
        assert not gateway.list_clusters()


def test_the_page_is_served_through_the_gateways_proxy(config):
    with connect(cluster=config) as client:
        page = client.dashboard_link.removesuffix("status") + "seqclust"
        with progress.stage("Searching"):
            progress.plot("Loss", 1234.5)
        assert b"Time left" in urlopen(page).read()
        eventually(lambda: b"1234.5" in urlopen(f"{page}.json").read())
