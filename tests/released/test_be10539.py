"""What the release at be10539 wrote still opens whole, and its program still runs."""

import gzip
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import dask_seqclust as sc

HERE = Path(__file__).with_name("be10539")


def assert_same_assignments(folder):
    released = pl.read_parquet(HERE / "assignments.parquet")
    assert_frame_equal(pl.read_parquet(folder / "assignments.parquet")[released.columns], released)


def test_the_model_assigns_as_it_did(cli, tmp_path):
    done = cli("sessions", "assign", HERE / "model.json", HERE / "shop.log.gz", "-o", tmp_path)
    assert done.exit_code == 0, done.output
    assert_same_assignments(tmp_path)
    assert "Tents → Ridge two → Dome four → Reviews" in done.stdout


def test_the_model_predicts_as_it_did_even_when_saved_again(tmp_path):
    sc.SessionModel.load(HERE).save(tmp_path / "model.json")
    for folder in (HERE, tmp_path):
        [(page, chance)] = sc.SessionModel.load(folder).predict_next(["/", "/tents"], top=1)
        assert (page, chance) == ("/tents/ridge-two", pytest.approx(0.85470564))


@pytest.mark.parametrize("suffix", ["parquet", "csv", "jsonl"])
def test_session_files_open_whole(suffix):
    saved, fresh = map(sc.read_sessions, (HERE / f"sessions.{suffix}", HERE / "shop.log.gz"))
    assert list(saved) == list(fresh)
    columns = ["session", "visitor", "start", "duration"]
    assert saved.table[columns].equals(fresh.table[columns])


def test_an_exact_search_finds_its_blocks_in_the_store(cli, tmp_path):
    store = shutil.copytree(HERE / "store", tmp_path / "store")
    before = {file: file.stat().st_mtime_ns for file in store.rglob("blocks/*")}
    search = ["-k", 6, "--search", "exact", "--store", store]
    cli("sessions", "cluster", HERE / "shop.log.gz", *search, "-o", tmp_path)
    assert_same_assignments(tmp_path)
    assert {file: file.stat().st_mtime_ns for file in store.rglob("blocks/*")} == before


def test_the_program_runs():
    done = subprocess.run([sys.executable, HERE / "program.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_model_that_holds_encoded_pages_still_matches_them(tmp_path):
    def accented(text):
        return text.replace("/tents", "/t%C3%A9nts")

    (tmp_path / "model.json").write_text(
        accented((HERE / "model.json").read_text("utf-8")), "utf-8"
    )
    log = tmp_path / "shop.log"
    log.write_text(accented(gzip.decompress((HERE / "shop.log.gz").read_bytes()).decode()))
    model, released = sc.SessionModel.load(tmp_path), pl.read_parquet(HERE / "assignments.parquet")
    for rules in (model.rules, None):
        found = model.assign(sc.read_sessions(log, rules=rules)).assignments
        assert found["distance"].sum() == pytest.approx(released["distance"].sum())
    assert model.predict_next(["/", "/ténts"], top=1)[0].page == "/t%C3%A9nts/ridge-two"
