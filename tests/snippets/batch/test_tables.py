import dask
import dask.dataframe as dd
import pandas as pd
import pytest

from dask_seqclust import cluster_queries, cluster_snippets
from dask_seqclust.errors import InputError
from dask_seqclust.report.snippets import cluster_files
from dask_seqclust.samples.snippets import write_sample
from dask_seqclust.snippets.batch import parts


@pytest.fixture
def shuffled(tmp_path):
    rows = pd.read_csv(write_sample(tmp_path), sep="\t")
    return rows.sample(frac=1, random_state=0, ignore_index=True)


def test_a_result_has_the_rank_of_its_best_cluster(shuffled):
    expected = []
    for query, clusters in cluster_queries(shuffled, "stc")[["query", "clusters"]].to_numpy():
        for name in shuffled["id"][shuffled["query"] == query]:
            ranks = [at for at, one in enumerate(clusters) if name in one["members"]]
            best = clusters[ranks[0]] if ranks else {}
            expected.append(
                [query, name, min(ranks, default=None), best.get("label"), best.get("score")]
            )
    found = cluster_queries(shuffled, "stc", per="result")
    assert list(found.columns) == ["query", "id", "cluster", "label", "score"]
    assert found.astype(object).where(found.notna(), None).to_numpy().tolist() == expected


@pytest.mark.parametrize("row_group", [1, 1000])
def test_the_file_is_the_same_table(shuffled, cli, tmp_path, monkeypatch, row_group):
    monkeypatch.setattr(parts, "TASK_RESULTS", (1, 1))
    monkeypatch.setattr(cluster_files, "ROW_GROUP", row_group)
    shuffled.to_csv(tmp_path / "in.csv", index=False)
    cli("snippets", "cluster", tmp_path / "in.csv", "--max-clusters", 2, "-o", tmp_path)
    written = pd.read_parquet(tmp_path / "clusters.parquet").astype({"cluster": "Int32"})
    pd.testing.assert_frame_equal(written, cluster_queries(shuffled, per="result", max_clusters=2))
    assert written["cluster"].max() == 1
    assert written["cluster"].isna().any()


@pytest.mark.parametrize("per", ["query", "result"])
def test_a_lazy_frame_computes_nothing_yet_and_then_the_same(shuffled, client, per):
    def refuse(*_, **__):
        raise AssertionError("computed")

    with dask.config.set(scheduler=refuse):
        lazy = cluster_queries(dd.from_pandas(shuffled, npartitions=5), per=per, lazy=True)
    found = lazy.compute().reset_index(drop=True)
    pd.testing.assert_frame_equal(found, cluster_queries(shuffled, per=per))


def test_a_lazy_frame_must_name_its_queries(shuffled):
    frame = dd.from_pandas(shuffled.rename(columns={"query": "asked"}), npartitions=2)
    with pytest.raises(InputError, match="name it with query_column="):
        cluster_queries(frame, lazy=True)
    assert len(cluster_queries(frame, "stc", lazy=True, query_column="asked").compute()) == 3


def test_the_batch_reads_a_url_as_one_query_does(shuffled):
    rows = shuffled[shuffled["query"] == "jaguar"].drop(columns="id")
    rows["url"] = [f"http://a.org/?x=1&amp;kind={at % 2}" for at in range(len(rows))]
    alone = cluster_snippets(rows["snippet"], "jaguar", titles=rows["title"], urls=rows["url"])
    assert cluster_queries(rows)["clusters"][0] == [
        {"label": one.label, "members": list(map(str, one.members)), "score": one.score}
        for one in alone
    ]
