"""Fixtures for tests that start real servers, inside the namespaces of scripts/real-clusters."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.jobs import CONFIGS, write_inputs

collect_ignore_glob = [] if os.environ.get("SEQCLUST_REAL_CLUSTERS") else ["test_*.py"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, request):
    return tmp_path_factory.mktemp(request.module.__name__.rpartition("_")[2])


@pytest.fixture(scope="module")
def daemon(folder):
    """Start a server, with its log in `folder`. It is stopped after the module's tests."""
    started = []

    def start(*words, **options):
        with (folder / f"{len(started)}-{Path(words[0]).name}.log").open("w") as log:
            line = list(map(str, words))
            started.append(subprocess.Popen(line, stdout=log, stderr=log, cwd=folder, **options))
        return started[-1]

    yield start
    for process in reversed(started):
        process.terminate()
        process.wait(30)


@pytest.fixture(scope="module")
def shipped(folder):
    """A shipped cluster file, with the changes that a site would make."""

    def adapt(name, replace=(), options=None, **settings):
        text = (CONFIGS / name).read_text()
        for old, new in dict(replace).items():
            assert old in text
            text = text.replace(old, str(new))
        config = yaml.safe_load(text) | settings
        config["options"] |= options or {}
        (folder / name).write_text(yaml.safe_dump(config))
        return folder / name

    return adapt


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """Made as docs/clusters.md says."""
    tls = tmp_path_factory.mktemp("certificates")
    subprocess.run(
        "openssl req -x509 -newkey rsa:3072 -nodes -days 365 -subj /CN=dask"
        " -keyout key.pem -out cert.pem && cp cert.pem ca.pem",
        shell=True,
        cwd=tls,
        check=True,
        capture_output=True,
    )
    return tls


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    return write_inputs(tmp_path_factory.mktemp("inputs"))


@pytest.fixture(scope="session")
def expected(inputs, tmp_path_factory):
    """Each job's and method's answers on a local cluster."""
    return inputs.all_answers(tmp_path_factory.mktemp("expected"), "--workers", 2)
