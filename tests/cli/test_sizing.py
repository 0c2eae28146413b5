import gzip
import os
import subprocess
import sys
from functools import partial

from dask_seqclust.cli.sizing import SMALL_BYTES, is_small
from tests.jobs import read_answers, write_inputs

SLOW_IMPORTS = {"dask.array", "distributed", "matplotlib", "pandas", "scipy.stats", "sklearn"}


def test_what_counts_as_small(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    half = os.urandom(SMALL_BYTES["sessions"] // 2 + 1)
    for name, content in {"a.log": half, "b.log": half, "c.gz": gzip.compress(half)}.items():
        (tmp_path / name).write_bytes(content)
    os.mkfifo("pipe")
    assert is_small("sessions cluster", ["a.log"])
    assert not is_small("snippets cluster", ["a.log"])
    for large_or_unknown in ("*.log", ".", "c.gz", "pipe", "-", "memory://a.log"):
        assert not is_small("sessions cluster", [large_or_unknown])


def test_a_small_job_needs_no_cluster_and_gives_the_same(cli, tmp_path):
    inputs = write_inputs(tmp_path, visitors=200, queries=3)
    for job in (partial(inputs.sessions_job, k="auto", method=()), inputs.snippets_job):
        line = [sys.executable, "-X", "importtime", "-m", "dask_seqclust", *job(tmp_path / "alone")]
        done = subprocess.run([*map(str, line)], capture_output=True, text=True, check=True)
        imported = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
        assert "dask" in imported
        assert not imported & SLOW_IMPORTS
        assert cli(*job(tmp_path / "joined")).exit_code == 0
    assert read_answers(tmp_path / "alone") == read_answers(tmp_path / "joined")
