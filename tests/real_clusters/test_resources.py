"""Too little memory, a full disk and a read-only install. These need time, or mounts."""

import json
import random
import shutil
import subprocess
import sys
from contextlib import chdir, contextmanager
from pathlib import Path

import pytest

import dask_seqclust
from tests.jobs import read_answers, run

WORKER_MEMORY = 600e6


@contextmanager
def mounted(source, place, *options):
    subprocess.run(["mount", *options, source, place], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", place], check=True)


@pytest.mark.timeout(1800)
def test_a_matrix_twice_the_workers_memory(shipped, tmp_path):
    choose, sessions = random.Random(0), tmp_path / "sessions.txt"
    pages = [f"/page{number}" for number in range(40)]
    lines = (" ".join(choose.choices(pages, k=choose.randint(4, 6))) for _ in range(100_000))
    sessions.write_text("\n".join(lines))
    job = ["sessions", "cluster", sessions, "-k", 4, "--search", "exact"]
    small = shipped("local.yaml", options={"memory_limit": WORKER_MEMORY}, workers=2)

    run(*job, "-o", tmp_path / "roomy")
    run(*job, "-o", tmp_path / "tight", "--cluster", small)
    distinct = json.loads((tmp_path / "tight" / "summary.json").read_text())["distinct"]
    assert distinct**2 / 2 / 2 >= 2 * 2 * WORKER_MEMORY  # a triangle, at half a byte a pair
    assert read_answers(tmp_path / "tight") == read_answers(tmp_path / "roomy")


def test_a_disk_that_fills_leaves_earlier_results_whole(inputs, tmp_path):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*")}

    with mounted("tmpfs", tmp_path, "-t", "tmpfs", "-o", "size=16m"):
        run(*inputs.sessions_job(tmp_path))
        (tmp_path / "filler").write_bytes(bytes(shutil.disk_usage(tmp_path).free - 8192))
        earlier = files()
        for job in (
            inputs.sessions_job(tmp_path, k=3),
            inputs.snippets_job(tmp_path),
            ["sessions", "read", inputs.log, "-o", tmp_path / "sessions.parquet"],
            ["sessions", "distances", inputs.log, "-o", tmp_path / "matrix.npy"],
        ):
            assert "make room" in run(*job, status=1).stderr.splitlines()[-1]
            assert files() == earlier


def test_an_unwritable_or_full_output_is_refused_before_a_cluster_starts(inputs, tmp_path):
    with mounted("tmpfs", tmp_path, "-t", "tmpfs", "-o", "ro"):
        [line] = run(*inputs.sessions_job(tmp_path / "out"), status=2).stderr.splitlines()
        assert "Read-only file system" in line
    with mounted("tmpfs", tmp_path, "-t", "tmpfs", "-o", "size=4k"):
        (tmp_path / "filler").write_bytes(bytes(4096))
        [line] = run(*inputs.sessions_job(tmp_path / "out"), status=1).stderr.splitlines()
        assert "No space left" in line


def test_a_read_only_install_with_no_writable_home(inputs, expected, tmp_path, monkeypatch):
    package, home = Path(dask_seqclust.__file__).parent, tmp_path / "home"
    home.mkdir()
    for variable in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "NUMBA_CACHE_DIR"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("HOME", str(home))
    with (
        mounted(package, package, "--bind", "-o", "ro"),
        mounted(sys.prefix, sys.prefix, "--bind", "-o", "ro"),
        mounted("tmpfs", home, "-t", "tmpfs", "-o", "ro"),
        chdir(home),
    ):
        assert inputs.answers(tmp_path / "out") == expected["both jobs"]
