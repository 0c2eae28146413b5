import json

import pandas as pd
import pytest

from dask_seqclust.cli.snippets.options import METHOD_NAMES
from dask_seqclust.samples.snippets import write_sample
from dask_seqclust.snippets.cluster import MAX_RESULTS, METHODS


@pytest.fixture
def sample(tmp_path):
    return write_sample(tmp_path)


def lines_of(folder):
    return [json.loads(line) for line in (folder / "clusters.jsonl").read_text().splitlines()]


def test_a_failing_query_is_named_while_the_others_finish(cli, sample, tmp_path):
    huge = tmp_path / "huge.csv"
    huge.write_text("query,snippet\n" + "everything,cat\n" * (MAX_RESULTS + 1))
    run = cli("snippets", "cluster", huge, sample, "-o", tmp_path / "out")
    assert run.exit_code == 1
    assert '1 of 4 queries failed: "everything"' in run.stderr
    failed, *others = lines_of(tmp_path / "out")
    assert (failed["clusters"], len(failed["other"])) == ([], MAX_RESULTS + 1)
    assert [line["query"] for line in others if line["clusters"]] == ["jaguar", "mercury", "java"]


def test_the_users_word_lists_reach_the_method(cli, tmp_path):
    (tmp_path / "in.csv").write_text("blurb\nzorp spam\nblick spam\nquux spam\nfoo\nbar\nbaz\n")
    (tmp_path / "same.txt").write_text("zorp, blick\n")
    (tmp_path / "stop.txt").write_text("spam\n")
    lists = "--synonyms", tmp_path / "same.txt", "--stop-words", tmp_path / "stop.txt"
    reading = tmp_path / "in.csv", "--snippet-column", "blurb", "--query", "q"
    run = cli("snippets", "cluster", *reading, *lists, "--method", "stc", "-o", tmp_path)
    assert run.exit_code == 0
    [line] = lines_of(tmp_path)
    assert (line["query"], [one["members"] for one in line["clusters"]]) == ("q", [["0", "1"]])


def test_evaluate_all_methods(cli, sample, tmp_path):
    sample.write_text(sample.read_text().replace("\njava\t", "\n=java()\t"))
    run = cli("snippets", "evaluate", sample, "--method", "all", "-o", tmp_path)
    assert run.exit_code == 0
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert (
        " ".join(scores.columns[:9])
        == "method query ari precision recall f coverage clusters seconds"
    )
    assert scores["query"].tolist() == ["jaguar", "mercury", "'=java()"] * len(METHODS)
    assert (scores[["nodes", "branches", "seconds"]] > 0).all(axis=None)
    summary = json.loads((tmp_path / "summary.json").read_text())
    for method, ari in scores.groupby("method")["ari"].mean().items():
        assert summary["methods"][method]["ari"] == pytest.approx(ari)
        assert [method, f"{ari:.3f}"] in [line.split()[:2] for line in run.stdout.splitlines()]
        assert method in METHOD_NAMES


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cluster missing.csv", "missing.csv: no such file"),
        ("cluster plain.csv --method lingo", "lingo"),
        ("cluster plain.csv --language klingon", "klingon"),
        ("cluster plain.csv --synonyms missing.txt", "missing.txt: no such file"),
        ("cluster plain.csv --title-column name", 'no column "name"'),
        ("evaluate plain.csv", "no result has a gold class"),
    ],
)
def test_bad_input_is_one_line_and_leaves_earlier_output(
    cli, tmp_path, monkeypatch, words, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plain.csv").write_text("query,snippet\nq,text\n")
    (tmp_path / "report.html").write_text("earlier")
    run = cli("snippets", *words.split(), "-o", tmp_path)
    assert run.exit_code == 2
    [line] = (line for line in run.stderr.splitlines() if not line.startswith("Dashboard"))
    assert message in line
    assert (tmp_path / "report.html").read_text() == "earlier"
