import json

import pandas as pd
import pytest

from dask_seqclust.report.snippets import clusters as snippet_clusters
from dask_seqclust.report.snippets.scores import write_evaluation
from dask_seqclust.samples.snippets import write_sample
from dask_seqclust.snippets.batch.run import run_batch
from dask_seqclust.snippets.evaluation import compare, score_files
from dask_seqclust.snippets.read import read_queries

ODD_NAME = "</script><img src=x onerror=alert(1)> $$x$$ <!--"
ODD_RESULTS = [
    {"title": "one", "snippet": "&lt;img src=x onerror=alert(1)&gt;", "url": "javascript:alert(1)"},
    {"title": "two", "snippet": "a < b", "url": "https://example.org/"},
]


@pytest.fixture
def queries(tmp_path):
    rows = pd.read_csv(write_sample(tmp_path), sep="\t").to_dict("records")
    return read_queries(rows + [{"query": ODD_NAME, "gold": "a", **one} for one in ODD_RESULTS])


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens the page, and fails the test on any script error, dialog or request."""
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 1000}), []
    address = (tmp_path / "report.html").as_uri()
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog), dialog.dismiss()))
    page.on("console", lambda note: note.type == "error" and trouble.append(note.text))
    page.on("request", lambda sent: sent.url.startswith("http") and trouble.append(sent.url))

    def opened():
        page.goto(address)
        page.wait_for_selector("body[data-ready]")
        return page

    yield opened
    page.close()
    assert not trouble


def test_pick_a_query_click_a_cluster_and_read_its_results(queries, tmp_path, open_report):
    batch = run_batch(queries, ["stc"])
    snippet_clusters.write_clusters(batch, tmp_path)
    page = open_report()
    page.select_option("#query", "mercury")
    clusters = json.loads(batch.outcomes["stc"][1].line)["clusters"]
    second = sorted(clusters, key=lambda cluster: -len(cluster["members"]))[1]
    page.locator("#figure-clusters").click(position={"x": 200, "y": 63})
    page.wait_for_function("document.getElementById('cluster').selectedIndex == 1")
    [mercury] = queries[1:2]
    titles = [mercury.results[mercury.ids.index(name)].title for name in second["members"]]
    assert page.inner_text("#heading") == second["label"]
    assert page.locator("#results .title").all_inner_texts() == titles

    page.select_option("#query", ODD_NAME)
    assert page.locator("#results p").all_inner_texts() == ["<img src=x onerror=alert(1)>", "a < b"]
    assert [link.get_attribute("href") for link in page.locator("a").all()] == [
        "https://example.org/"
    ]


def test_a_large_batch_shows_its_first_queries_and_writes_all(queries, tmp_path, monkeypatch):
    monkeypatch.setattr(snippet_clusters, "RESULTS_SHOWN", 40)
    snippet_clusters.write_clusters(run_batch(queries), tmp_path)
    assert "the first 2 queries" in (tmp_path / "report.html").read_text()
    assert len((tmp_path / "clusters.jsonl").read_text().splitlines()) == 4


def test_methods_side_by_side_down_to_the_query(queries, tmp_path, open_report):
    other = tmp_path / "$$tool$$ <b>.jsonl"
    other.write_text(
        json.dumps({"query": "jaguar", "clusters": [{"label": ODD_NAME, "members": ["jaguar-1"]}]})
    )
    evaluation = compare(queries, ["stc"], others=score_files(queries, [str(other)]))
    write_evaluation(evaluation, tmp_path)
    page = open_report()
    names = page.locator("#standings td:first-child").all_inner_texts()
    assert names == ["stc", "$$tool$$ <b>", "all-in-one", "singletons"]
    assert [figure.locator("canvas").count() > 0 for figure in page.locator(".figure").all()] == [
        True
    ] * 5
    page.select_option("#measure", "f")
    shown = page.locator("#by-query tbody td:nth-child(2)").all_inner_texts()
    assert shown == [f"{f:.3f}" for f in evaluation.scores.filter(method="stc")["f"]]
    page.get_by_role("button", name="jaguar").click()
    assert page.locator(".labels li").last.inner_text() == f"{ODD_NAME} (1)"
