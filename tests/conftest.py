"""Fixtures for all tests: a real cluster, a real browser, the command line and the public data."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cluster():
    """Two worker processes, shared by all tests that leave them alive."""
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as shared:
        yield shared


@pytest.fixture
def client(cluster):
    with Client(cluster) as connected:
        yield connected


@pytest.fixture
def cli(cluster):
    """Run a command in this process. One that computes joins the shared cluster."""
    from click.testing import CliRunner

    from dask_seqclust.cli.main import main

    def run(*words, computes=True, stdin=None):
        joins = ["--scheduler", cluster.scheduler_address] if computes else []
        return CliRunner().invoke(
            main, [*map(str, words), *joins], input=stdin, catch_exceptions=False
        )

    return run


@pytest.fixture
def command():
    """Run a command as a user does: in a process of its own, which costs seconds."""

    def run(*words, **options):
        line = [sys.executable, "-m", "dask_seqclust", *map(str, words)]
        return subprocess.run(line, capture_output=True, text=True, **options)

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if chromium is None:
        pytest.skip("needs chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def public_data():
    folder = Path(os.environ.get("SEQCLUST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the public data sets; name their folder in SEQCLUST_DATA")
    return folder
