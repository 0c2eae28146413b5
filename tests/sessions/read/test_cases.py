import json
from pathlib import Path

import polars as pl
import pytest

from dask_seqclust import InputError, read_sessions
from dask_seqclust.files import chunks
from dask_seqclust.sessions.read import sessionize
from dask_seqclust.sessions.read.saving import save_sessions

CASES = sorted(Path(__file__).parent.glob("cases/*/"))


def files_of(case):
    return sorted(f for f in case.iterdir() if f.name not in ("expected.json", "options.json"))


def options_of(case):
    words = json.loads(given.read_text()) if (given := case / "options.json").exists() else []
    return {
        flag[2:].replace("-", "_"): value
        for flag, value in zip(words[::2], words[1::2], strict=False)
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_case_gives_its_answer_and_its_saved_sessions_read_the_same(case, tmp_path):
    expected = json.loads((case / "expected.json").read_text())
    if "refuse" in expected:
        with pytest.raises(InputError) as refusal:
            read_sessions(files_of(case), **options_of(case))
        assert all(word in refusal.value.for_command for word in expected["refuse"])
        return
    sessions = read_sessions(files_of(case), **options_of(case))
    assert sorted(sessions) == sorted(expected)
    account = sessions.reading
    assert account["lines"] == account["kept"] + sum(account["dropped"].values())
    ready = sessions.periods or account["format"].startswith("sessions")
    assert ready or account["kept"] == sum(map(len, sessions))
    json.dumps([account, sessions.rules], allow_nan=False)
    for suffix in (".parquet", ".jsonl", ".csv"):
        save_sessions(sessions, tmp_path / f"saved{suffix}")
        again = read_sessions(tmp_path / f"saved{suffix}")
        assert list(again) == list(sessions)
        as_text = pl.col("session").cast(pl.String)  # ids that count from 0 come back as numbers
        assert again.facts.with_columns(as_text).equals(sessions.facts.with_columns(as_text))
        assert again.periods == sessions.periods


@pytest.mark.parametrize(
    "name",
    [
        "rotated_gz",
        "iis_fields_change",
        "w3c_date_directive",
        "log_beside_its_archive",
        "matomo_visits_json",
        "segment_login",
        "snowplow_pings_duplicates",
        "title_rows_and_total",
    ],
)
def test_chunks_and_parts_change_nothing(name, monkeypatch):
    files = files_of(CASES[0].parent / name)
    whole = read_sessions(files)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 150)
    monkeypatch.setattr(sessionize, "PART_EVENTS", 2)
    cut = read_sessions(files)
    assert list(cut) == list(whole)
    assert cut.facts.equals(whole.facts)
    assert cut.reading == whole.reading


def test_public_sequences_have_their_published_counts(public_data):
    msnbc = read_sessions(public_data / "sessions" / "msnbc990928.seq.gz")
    assert (len(msnbc), len(msnbc.distinct), len(msnbc.pages)) == (989_818, 169_714, 17)
    assert msnbc[0] == ["frontpage", "frontpage"]
    paths = read_sessions(public_data / "sessions" / "wikispeedia.txt.gz")
    assert (len(paths), len(paths.distinct), len(paths.pages)) == (51_318, 47_856, 4_169)


@pytest.mark.parametrize(
    ("name", "lines"), [("blog-2015-access.log.gz", 10_000), ("nasa-1995-08-01.tsv.gz", 30_970)]
)
def test_public_logs_are_read_whole(public_data, name, lines):
    account = read_sessions(public_data / "logs" / name).reading
    assert account["lines"] == lines
    assert account["dropped"].get("unreadable", 0) <= 1  # one line of the blog's is cut short


def test_adobes_header_may_be_a_file_of_its_own(tmp_path):
    joined = CASES[0].parent / "adobe_feed_hits" / "hit_data.tsv"
    header, hits = joined.read_text().split("\n", 1)
    files = {"column_headers.tsv": header, "hit_data.tsv": hits, "browser.tsv": "1\tLynx\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert list(read_sessions(tmp_path)) == list(read_sessions(joined))
