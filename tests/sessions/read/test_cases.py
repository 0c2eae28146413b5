import json
from pathlib import Path

import pytest

from dask_seqclust import read_sessions
from dask_seqclust.files import chunks
from dask_seqclust.sessions.read import sessionize
from dask_seqclust.sessions.read.saving import save_sessions

CASES = sorted(Path(__file__).parent.glob("cases/*/"))


def files_of(case):
    return sorted(file for file in case.iterdir() if file.name != "expected.json")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_case_gives_its_answer_and_its_saved_sessions_read_the_same(case, tmp_path):
    sessions = read_sessions(files_of(case))
    assert sorted(sessions) == sorted(json.loads((case / "expected.json").read_text()))
    account = sessions.reading
    assert account["lines"] == account["kept"] + sum(account["dropped"].values())
    assert account["kept"] == sum(map(len, sessions))
    json.dumps([account, sessions.rules], allow_nan=False)
    for suffix in (".parquet", ".jsonl", ".csv"):
        save_sessions(sessions, tmp_path / f"saved{suffix}")
        again = read_sessions(tmp_path / f"saved{suffix}")
        assert list(again) == list(sessions)
        assert again.facts.equals(sessions.facts)


@pytest.mark.parametrize(
    "name", ["rotated_gz", "iis_fields_change", "snowplow_pings_duplicates", "title_rows_and_total"]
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
