import json
import subprocess
import sys

import pytest

from dask_seqclust.cli.main import main


def test_the_demo_runs_both_jobs_on_its_own_cluster(command, tmp_path):
    result = command("demo", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "http://127.0.0.1:" in result.stderr
    out = tmp_path / "out" / "demo"
    # Six kinds of visit. That three sometimes end in a purchase makes no further ones.
    assert json.loads((out / "sessions" / "summary.json").read_text())["k"] == 6
    queries = (out / "snippets" / "clusters.jsonl").read_text().splitlines()
    assert all(len(json.loads(query)["clusters"]) > 1 for query in queries)
    assert len(list(out.glob("*/report.html"))) == 2


@pytest.mark.parametrize("group", [[], ["sessions"], ["snippets"]])
def test_help_imports_no_heavy_library(group):
    line = [sys.executable, "-X", "importtime", "-m", "dask_seqclust", *group, "--help"]
    result = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {row.rpartition("|")[2].strip() for row in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"dask", "numpy", "polars"}


def test_dask_offers_the_same_commands():
    line = [sys.executable, "-m", "dask", "seqclust", "--help"]
    listed = subprocess.check_output(line, text=True)
    assert all(name in listed for name in main.list_commands(None))


def test_bad_usage_is_one_line(cli):
    result = cli("sessions", "sort", computes=False)
    assert (result.exit_code, len(result.stderr.splitlines())) == (2, 1)
