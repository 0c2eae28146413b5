import csv
import gzip
import json

import pytest

from dask_seqclust import read_sessions
from tests.sessions.read.lines import hit

LOG = "\n".join([hit("/"), hit("/a.css", 1), hit("/cart", 2), hit("/help", 9000), ""])


def test_standard_input_becomes_a_row_a_session_with_an_account(cli, tmp_path):
    output = tmp_path / "sessions.jsonl"
    result = cli("sessions", "read", "-", "-o", output, stdin=gzip.compress(LOG.encode()))
    assert "4 lines read = 3 kept + 1 dropped (asset: 1)." in result.stdout
    assert json.loads(output.read_text().splitlines()[0]) == {
        "session": 0,
        "visitor": 0,
        "start": "2026-03-03T10:00:00Z",
        "pages": ["/", "/cart"],
        "duration": 2,
    }


def test_options_reach_the_reader_and_short_sessions_are_left_out(cli, tmp_path):
    output = tmp_path / "sessions.parquet"
    options = ["--keep-assets", "--min-length", 2]
    result = cli("sessions", "read", "-", "-o", output, *options, stdin=LOG)
    assert "2 sessions (1 too short)" in result.stdout
    assert list(read_sessions(output)) == [["/", "/a.css", "/cart"]]


def test_a_csv_holds_no_formula_and_reads_back(cli, tmp_path):
    events, output = tmp_path / "events.csv", tmp_path / "sessions.csv"
    events.write_text('user,session,page,plan\n=1+1,-2,"=SUM(1,""2"")",@pro\n')
    cli("sessions", "read", events, "-o", output, "--keep-column", "plan")
    cells = list(csv.reader(output.read_text().splitlines()))[1]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    again = read_sessions(output, keep_columns=["plan"])
    assert list(again) == [['=SUM(1,"2")']]
    assert again.facts.select("session", "visitor", "plan").row(0) == ("-2", "=1+1", "@pro")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["gone.log", "-o", "old.csv"], "gone.log: no such file"),
        (["access.log", "-o", "old.csv", "--since", "soon"], "--since cannot be"),
        (["access.log", "-o", "old.csv", "--methods", "PUT"], "nothing is left"),
        (["access.log", "-o", "new.txt"], "must end in .parquet"),
        (["old.csv", "-o", "old.csv"], "would replace an input"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_old_output(cli, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "access.log").write_text(LOG)
    (tmp_path / "old.csv").write_text("earlier")
    result = cli("sessions", "read", *words)
    assert result.exit_code == 2
    assert message in result.stderr.splitlines()[-1]
    assert (tmp_path / "old.csv").read_text() == "earlier"
