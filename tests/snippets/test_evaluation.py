import json

import pandas as pd
import pytest
from scipy import stats

from dask_seqclust import evaluate
from dask_seqclust.errors import InputError
from dask_seqclust.samples.snippets import write_sample
from dask_seqclust.snippets.evaluation import compare, read_cluster_files
from dask_seqclust.snippets.read import read_queries


@pytest.fixture
def sample(tmp_path):
    return write_sample(tmp_path)


def write_lines(path, lines):
    path.write_text("\n".join(map(json.dumps, lines)))
    return str(path)


def gold_lines(sample):
    return [
        {
            "query": query.upper(),
            "clusters": [{"members": list(ids)} for _, ids in rows.groupby("gold")["id"]],
        }
        for query, rows in pd.read_csv(sample, sep="\t").groupby("query")
    ]


@pytest.mark.parametrize(
    ("name", "ari", "f"),
    [("ambient", [0.355, 0.420], [0.541, 0.625]), ("semeval2013", [0.106, 0.215], [0.394, 0.530])],
)
def test_carrot2s_clusters_get_their_known_scores(public_data, name, ari, f):
    folder = public_data / "snippets"
    files = [folder / "carrot2" / f"{name}-{method}.jsonl" for method in ("lingo", "stc")]
    means = evaluate(folder / name, clusters=files).groupby("method")[["ari", "f"]].mean().round(3)
    assert (means["ari"].tolist(), means["f"].tolist()) == (ari, f)


def test_the_gold_classes_score_one_and_a_missing_query_nothing(sample, tmp_path):
    file = write_lines(tmp_path / "stc.jsonl", gold_lines(sample)[:2])
    scores = evaluate(sample, "stc", clusters=[file])
    assert scores["method"].tolist() == ["stc"] * 3 + ["stc (file)"] * 3
    assert scores[["query", "ari", "f"]][3:].to_numpy().tolist() == [
        ["jaguar", 1, 1],
        ["mercury", 0, 0],
        ["java", 1, 1],
    ]


def test_means_intervals_and_baselines(sample, tmp_path):
    queries = read_queries(sample)
    others = read_cluster_files([write_lines(tmp_path / "gold.jsonl", gold_lines(sample))])
    evaluation = compare(queries, ["ssnc"], others=others)
    summary = evaluation.summary()
    assert list(summary["methods"]) == ["gold", "ssnc"]
    ari = evaluation.scores.filter(method="ssnc")["ari"].to_numpy()
    ssnc = summary["methods"]["ssnc"]
    low, high = stats.ttest_1samp(ari, 0).confidence_interval()
    assert [ssnc["ari"], *ssnc["intervals"]["ari"]] == pytest.approx([ari.mean(), low, high])
    assert ssnc["ari_against_best"]["high"] == pytest.approx(high - 1)
    together, apart = summary["baselines"]["all-in-one"], summary["baselines"]["singletons"]
    assert (together["ari"], together["recall"], together["clusters"]) == (0, 1, 1)
    assert (apart["ari"], apart["clusters"]) == (0, pytest.approx(50 / 3))


def test_an_interval_stays_within_its_measures_range(sample):
    intervals = compare(read_queries(sample), ["stc"]).summary()["methods"]["stc"]["intervals"]
    assert intervals["ari"][0] < intervals["ari"][1] == 1


def test_a_query_without_labels_stays_out_of_the_means(sample):
    frame = pd.read_csv(sample, sep="\t")
    frame.loc[frame["query"] != "java", "gold"] = None
    evaluation = compare(read_queries(frame), ["stc"])
    *unlabelled, java = evaluation.scores["ari"]
    assert unlabelled == [None, None]
    assert evaluation.summary()["methods"]["stc"]["ari"] == java


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([{"query": "java"}], "entry 1 is not like"),
        ([{"query": "java", "clusters": []}] * 2, "comes twice"),
        ([{"query": "tea", "clusters": []}], "none of the data set's queries"),
        ([{"query": "java", "clusters": [{"members": [0]}]}], 'no result with the id "0"'),
    ],
)
def test_unfit_clusters_are_refused(sample, tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        evaluate(sample, clusters=[write_lines(tmp_path / "other.jsonl", lines)])


def test_means_are_over_the_queries_on_which_no_method_failed(sample, tmp_path):
    lines = gold_lines(sample)
    flaky = write_lines(tmp_path / "flaky.jsonl", [{**lines[0], "error": "timed out"}, *lines[1:]])
    dead = write_lines(tmp_path / "dead.jsonl", [{**line, "error": "no luck"} for line in lines])
    evaluation = compare(read_queries(sample), ["stc"], others=read_cluster_files([flaky, dead]))
    summary, ari = evaluation.summary(), evaluation.scores.filter(method="stc")["ari"]
    assert summary["methods"]["stc"]["ari"] == pytest.approx(ari[1:].mean()) != ari.mean()
    assert (summary["compared"], summary["methods"]["dead"]["ari"]) == (2, None)
    assert summary["baselines"]["singletons"]["clusters"] == sum(read_queries(sample).sizes[1:]) / 2
    assert summary["failed"][0] == {"query": "jaguar", "method": "flaky", "error": "timed out"}
    assert "over the 2 of 3 queries" in evaluation.describe()
    assert 'flaky failed on "jaguar"' in evaluation.describe()
