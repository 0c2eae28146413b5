import sys

import pytest

from dask_seqclust.errors import InputError
from dask_seqclust.runtime.launch.backends import cluster_arguments, cluster_class
from dask_seqclust.runtime.launch.config import read_config
from tests.jobs import read_shipped

LOCAL = "class: distributed.LocalCluster\n"


@pytest.fixture
def read(tmp_path):
    def from_text(text, encoding="utf-8"):
        (tmp_path / "c.yaml").write_text(text, encoding=encoding, newline="")
        return read_config(tmp_path / "c.yaml")

    return from_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_sizes_and_timeouts_however_the_file_was_saved(read, encoding):
    config = read(f"{LOCAL}workers: {{maximum: 9}}\r\ntimeout: 10m\r\n", encoding)
    assert (config.least_workers, config.most_workers, config.timeout) == (1, 9, 600)
    assert read(f"{LOCAL}workers: 3", encoding).workers == 3


def test_secrets_come_from_the_environment_and_are_never_shown(read, monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2")
    config = read(LOCAL + 'options: {a: ["${TOKEN}", "$${TOKEN}", "$TOKEN"]}')
    assert config.options == {"a": ["hunter2", "${TOKEN}", "$TOKEN"]}
    assert "hunter2" not in repr(config)
    with pytest.raises(InputError, match=r"line \d") as refusal:
        read(LOCAL + "options: {token: hunter2: x}")
    assert "hunter2" not in str(refusal.value)


def test_a_size_may_come_from_the_environment(read, monkeypatch):
    monkeypatch.setenv("SIZE", "12")
    assert read(LOCAL + "workers: ${SIZE}").workers == 12


def test_each_run_has_an_id_of_its_own(read):
    text = LOCAL + 'options: {a: "${RUN_ID}", b: "${RUN_ID}"}'
    first, second = read(text).options, read(text).options
    assert first["a"] == first["b"] != second["a"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "names no cluster class"),
        (LOCAL + "version: 2", "value 2.*version"),
        (LOCAL + "wrkers: 2", "unknown field `wrkers`"),
        (LOCAL + "workers: 0", ">= 1.*workers"),
        (LOCAL + "workers: true", "got `bool`.*workers"),
        (LOCAL + "workers: {min: 1}", "unknown field `min`.*workers"),
        (LOCAL + "workers: {minimum: 3, maximum: 2}", "above their maximum"),
        (LOCAL + "workers: 2\nwait_for: 3", "wait_for is above"),
        (LOCAL + "timeout: soon", "no length of time"),
        (LOCAL + "options: [1]", "got `array`.*options"),
        (LOCAL + "options: {a: '${NO_SUCH_VARIABLE}'}", "NO_SUCH_VARIABLE is not set"),
        (LOCAL + "options: {security: {tls_ca_file: a.pem, tls_client_cert: b.pem}}", "security"),
        ("class: distributed.Client\nworkers: 2", "cannot be resized"),
        ("class: distributed.Absent", "cannot import"),
        ("class: builtins.print", "no Dask cluster class"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_it(read, text, problem):
    def prepare():
        config = read(text)
        return cluster_class(config), cluster_arguments(config)

    with pytest.raises(InputError, match=rf"^\S*c\.yaml: .*{problem}.*$"):
        prepare()


@pytest.mark.parametrize("extra", ["ssh", "slurm", "gateway", "kubernetes", "aws", "coiled"])
def test_a_missing_back_end_names_its_extra(monkeypatch, extra):
    modules = "asyncssh dask_jobqueue dask_gateway dask_kubernetes aiobotocore coiled"
    for module in modules.split():
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf"dask-seqclust\[{extra}\]"):
        cluster_class(read_shipped(f"{extra}.yaml"))


def test_shipped_files_close_what_their_libraries_leave_open():
    for name in ("ssh.yaml", "slurm.yaml", "aws.yaml"):
        options = read_shipped(name).options
        assert options["security"]
        assert options["scheduler_options"]["dashboard_address"].startswith("127.0.0.1:")
    assert read_shipped("aws.yaml").options["security_groups"] == ["example"]
    assert read_shipped("coiled.yaml").options["allow_ingress_from"] == "me"
    pods = read_shipped("kubernetes.yaml").options["custom_cluster_spec"]["spec"]
    assert pods["scheduler"]["service"]["type"] == "ClusterIP"


def test_a_queues_dashboard_is_private_by_default(read):
    options = cluster_arguments(read("class: dask_jobqueue.PBSCluster"))
    assert options["scheduler_options"] == {"dashboard_address": "127.0.0.1:8787"}
