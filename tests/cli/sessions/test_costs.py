"""The measures with costs, through each command."""

import json

import numpy as np
import polars as pl
import pytest

from tests import naive

SESSIONS = [[*map(str, s)] for s in naive.random_sessions(0, 60, pages=5, longest=8, shortest=8)]
LEARNED = "--metric", "om", "--costs", "transitions", "--indel", 1.5


def written(file, sessions):
    file.write_text("".join(" ".join(session) + "\n" for session in sessions))
    return file


def oracle(a, b):
    return naive.optimal_matching(a, b, naive.transition_costs(SESSIONS, [1] * 60), 1.5)


def test_distances(cli, tmp_path):
    file = written(tmp_path / "in.txt", SESSIONS)
    cli("sessions", "distances", file, *LEARNED, "-o", tmp_path / "d.npy")
    expected = [oracle(SESSIONS[0], other) for other in SESSIONS]
    np.testing.assert_allclose(np.load(tmp_path / "d.npy")[0], expected, rtol=1e-5)


def test_assign_uses_the_costs_that_the_model_learned(cli, tmp_path):
    file, model = written(tmp_path / "in.txt", SESSIONS), tmp_path / "out" / "model.json"
    cli("sessions", "cluster", file, *LEARNED, "-k", 3, "-o", model.parent)
    new = [[*"1!234443"], [*"21!"]]
    cli("sessions", "assign", model, written(tmp_path / "new.txt", new), "-o", tmp_path / "new")
    medoids = [cluster["medoid"] for cluster in json.loads(model.read_text())["clusters"]]
    found = pl.read_parquet(tmp_path / "new" / "assignments.parquet")["distance"].to_list()
    assert found == pytest.approx([min(oracle(s, m) for m in medoids) for s in new], rel=1e-5)


@pytest.mark.parametrize(("command", "output"), [("cluster", "out"), ("distances", "d.npy")])
def test_unequal_lengths_name_the_row(cli, tmp_path, command, output):
    file = written(tmp_path / "in.txt", [*SESSIONS[:4], [*"123"], *SESSIONS[4:]])
    done = cli("sessions", command, file, "--metric", "hamming", "-o", tmp_path / output)
    assert done.exit_code == 2
    assert "row 5" in done.stderr


@pytest.mark.parametrize(
    ("options", "arithmetic"),
    [
        (["om", "--costs", "urls", "--indel", 3], "1 + 0 = 1"),
        (["om-spells"], "0.5 + 1 = 1.5"),
        (["hamming"], "1 = 1"),
        (["dynamic-hamming"], "3.5 = 3.5"),
    ],
)
def test_align_shows_the_costs(cli, options, arithmetic):
    pair = "/ /t/a /t/a /c", "/ /t/a /t/b /c"
    done = cli("sessions", "align", *pair, "--metric", *options, computes=False)
    assert done.stdout.endswith(f"distance  {arithmetic}  ({options[0]})\n")
