import numpy as np
import polars as pl
import pytest
import zarr

from dask_seqclust.sessions.matrix import assembly
from tests import naive

SESSIONS = [["b", "c", "d"], ["a", "b"], ["b", "c", "d"], ["d"], ["a", "b", "c"]]
EXPECTED = np.float32([[naive.distance(a, b) for b in SESSIONS] for a in SESSIONS])


@pytest.fixture
def sequences(tmp_path):
    path = tmp_path / "journeys.txt"
    path.write_text("".join(" ".join(session) + "\n" for session in SESSIONS))
    return path


@pytest.mark.parametrize(("suffix", "load"), [(".npy", np.load), (".zarr", zarr.load)])
def test_the_matrix_and_its_ids(cli, sequences, tmp_path, monkeypatch, suffix, load):
    monkeypatch.setattr(assembly, "_CHUNK_ENTRIES", 6)
    monkeypatch.setattr(assembly, "_MOST_ROW_CHUNKS", 3)
    for _ in range(2):  # the second replaces the first
        assert cli("sessions", "distances", sequences, "-o", tmp_path / f"d{suffix}").exit_code == 0
    np.testing.assert_array_equal(load(tmp_path / f"d{suffix}"), EXPECTED)
    assert pl.read_parquet(tmp_path / "d.sessions.parquet")["session"].n_unique() == 5


def test_distinct_sessions_carry_weights(cli, sequences, tmp_path):
    cli("sessions", "distances", sequences, "-o", tmp_path / "d.npy", "--distinct")
    np.testing.assert_array_equal(
        np.load(tmp_path / "d.npy"), EXPECTED[[0, 1, 3, 4]][:, [0, 1, 3, 4]]
    )
    assert pl.read_parquet(tmp_path / "d.sessions.parquet")["weight"].to_list() == [2, 1, 1, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [(["-o", "d.csv"], ".npy or .zarr"), (["-o", "d.npy", "--gap-score", 1], "gap")],
)
def test_bad_options(cli, sequences, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    result = cli("sessions", "distances", sequences, *options)
    assert (result.exit_code, len(result.stderr.splitlines())) == (2, 1)
    assert message in result.stderr
