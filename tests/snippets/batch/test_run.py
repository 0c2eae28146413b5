import json
import os
import shutil

import dask
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from dask_seqclust import cluster_queries, cluster_snippets
from dask_seqclust.errors import InputError
from dask_seqclust.runtime import feed, stream
from dask_seqclust.samples.snippets import write_sample
from dask_seqclust.snippets.batch import flow, parts, stored
from dask_seqclust.snippets.cluster import DEFAULT_METHOD, MAX_RESULTS
from dask_seqclust.snippets.read import read_queries
from dask_seqclust.snippets.results import Settings
from tests.jobs import last_job


@pytest.fixture
def sample(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "TASK_RESULTS", (1, 1))  # a task a query
    return pd.read_csv(write_sample(tmp_path), sep="\t")


def test_a_batch_equals_its_queries_clustered_alone(sample):
    found = cluster_queries(sample[["query", "id", "snippet"]], "stc", min_size=3)
    assert list(found.columns) == ["query", "clusters", "other", "error"]
    for row, (query, results) in zip(
        found.itertuples(), sample.groupby("query", sort=False), strict=True
    ):
        ids = list(results["id"])
        alone = cluster_snippets(list(results["snippet"]), query=query, method="stc", min_size=3)
        assert row.query == query
        assert row.clusters == [
            {"label": one.label, "members": [ids[at] for at in one.members], "score": one.score}
            for one in alone
        ]
        assert set(row.other) == set(ids).difference(*(one["members"] for one in row.clusters))


def test_a_cluster_gives_the_same_and_hears_of_the_running_score(sample, cluster):
    with Client(cluster) as client:
        found = cluster_queries(sample)
        last = last_job(client)
    assert last["stages"][-1]["done"] == last["stages"][-1]["total"] == 3
    assert last["tables"]["Mean ARI so far"] == {DEFAULT_METHOD: pytest.approx(found["ari"].mean())}
    pd.testing.assert_frame_equal(found, cluster_queries(sample))


def test_no_one_and_only_empty_results_are_no_error(tmp_path):
    responses = {"none": [], "one": ["A cat"], "blank": [" ", None]}
    file = tmp_path / "responses.json"
    file.write_text(
        json.dumps([{"query": name, "results": found} for name, found in responses.items()])
    )
    found = cluster_queries(file)
    assert found["clusters"].tolist() == [[], [], []]
    assert found["other"].tolist() == [[], ["0"], ["0", "1"]]
    assert found["error"].tolist() == [None] * 3


def test_a_query_past_the_limit_fails_alone(sample):
    huge = pd.DataFrame({"query": "huge", "snippet": ["cat"] * (MAX_RESULTS + 1)})
    with pytest.warns(RuntimeWarning, match='1 of 4 queries failed: "huge"'):
        found = cluster_queries(pd.concat([huge, sample]))
    assert found["error"].notna().tolist() == [True, False, False, False]
    assert found["clusters"][1:].tolist() == cluster_queries(sample)["clusters"].tolist()
    with pytest.raises(InputError, match="the limit is"):
        cluster_queries(huge)


def test_a_query_that_kills_its_workers_fails_alone(sample, monkeypatch):
    # The input is scattered, so it dies with the worker, and the last query is read again.
    monkeypatch.setattr(feed, "_SMALL_BYTES", 0)
    monkeypatch.setattr(stream, "AHEAD_A_THREAD", 1)

    def plant():
        from dask_seqclust.snippets.batch import outcomes

        real = outcomes.cluster_results
        outcomes.cluster_results = lambda results, query, *rest: (
            os._exit(1) if query == "mercury" else real(results, query, *rest)
        )

    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        # Or the cluster gives up a worker that is restarting when it looks after an earlier death.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}),
        LocalCluster(
            n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as own,
        Client(own) as client,
    ):
        client.register_worker_callbacks(plant)
        with pytest.warns(RuntimeWarning, match='1 of 3 queries failed: "mercury"'):
            found = cluster_queries(sample, "stc")
    assert found["error"].notna().tolist() == [False, True, False]
    assert found["clusters"].map(bool).tolist() == [True, False, True]


def test_the_store_serves_only_what_is_unchanged_and_whole(sample, tmp_path):
    store = tmp_path / "store"

    def run(frame=sample, method="stc", **settings):
        batch = flow.start_batch(read_queries(frame), [method], Settings.of(**settings), store)
        return [one for some in batch.finished for one in some.outcomes]

    def served(*arguments, **settings):
        return [one.from_store for one in run(*arguments, **settings)]

    first, again = run(), run()
    assert [one.from_store for one in first + again] == [False] * 3 + [True] * 3
    assert [(one.line, one.scores, one.nodes) for one in again] == [
        (one.line, one.scores, one.nodes) for one in first
    ]
    damaged = next(store.glob("query-*"))
    damaged.write_bytes(damaged.read_bytes()[:-2])
    assert sorted(served()) == [False, True, True]
    assert served(sample.replace("Mercury and Hermes", "Hermes")) == [True, False, True]
    assert not any(served(method="ssnc") + served(stop_words=frozenset({"cat"})))


@pytest.mark.parametrize(
    ("changed", "matters"),
    [("methods/link.py", True), ("data/english-stop-words.txt", True), ("evaluation.py", False)],
)
def test_the_store_follows_the_methods_code_and_data(tmp_path, monkeypatch, changed, matters):
    before = stored.fingerprint(Settings())
    monkeypatch.setattr(stored, "_SNIPPETS", shutil.copytree(stored._SNIPPETS, tmp_path / "copy"))
    with (tmp_path / "copy" / changed).open("a") as file:
        file.write("changed")
    assert (stored.fingerprint(Settings()) != before) == matters


@pytest.mark.parametrize(("library", "matters"), [("pystemmer", True), ("bokeh", False)])
def test_the_store_follows_the_methods_libraries(monkeypatch, library, matters):
    before, real = stored.fingerprint(Settings()), stored.version
    monkeypatch.setattr(stored, "version", lambda n: "0" if n.lower() == library else real(n))
    assert (stored.fingerprint(Settings()) != before) == matters


def test_the_keyword_that_an_error_names_exists():
    rows = [{"query": "q", "blurb": "green tea"}] * 2
    with pytest.raises(InputError, match="name it with snippet_column="):
        cluster_queries(rows)
    assert cluster_queries(rows, snippet_column="blurb")["query"].tolist() == ["q"]
