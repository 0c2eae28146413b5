import csv
import gzip
import json

import pytest

from dask_seqclust import read_sessions
from tests.sessions.read.lines import hit, visits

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


def test_a_preview_shows_the_reading_of_the_start_and_writes_nothing(cli, tmp_path):
    rows = (f"u{n // 2},{1772532000 + n},/{'ab'[n % 2]},red\n" for n in range(200_000))
    (tmp_path / "events.csv").write_text("uid,ts,url,colour\n" + "".join(rows))
    shown = cli("sessions", "read", tmp_path / "events.csv", "--preview").stdout.splitlines()
    assert shown[1:4] == [
        "Format: CSV.",
        "Columns: page = url, time = ts, visitor = uid.",
        'Not used: "colour".',
    ]
    assert int(shown[4].split()[0].replace(",", "")) < 100_000
    assert shown[-5:] == [f"  {n}: /a → /b" for n in range(5)]
    assert [file.name for file in tmp_path.iterdir()] == ["events.csv"]


def test_a_folder_may_hold_the_output_of_earlier_runs(cli, tmp_path):
    (tmp_path / "access.log").write_text("\n".join(visits(*[["/", "/a"], ["/b", "/c"]] * 5)))
    for _ in range(2):
        for words in (
            ("read", "-o", tmp_path / "sessions.csv"),
            ("cluster", "-k", 2, "--csv", "--goal", "/a", "-o", tmp_path / "out"),
        ):
            done = cli("sessions", words[0], tmp_path, *words[1:])
            assert done.exit_code == 0, done.output
    account = read_sessions(tmp_path).reading
    assert (account["files"], account["lines"], account["sessions"]) == (1, 20, 10)
    assert "earlier run" in account["notes"][0]
