import json
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pandas as pd
import pytest

from dask_seqclust.report.snippets import cluster_files
from dask_seqclust.report.snippets import clusters as snippet_clusters
from dask_seqclust.report.snippets import scores as score_page
from dask_seqclust.report.snippets.scores import write_evaluation
from dask_seqclust.samples.snippets import write_sample
from dask_seqclust.snippets.batch.run import run_batch
from dask_seqclust.snippets.evaluation import compare, read_cluster_files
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


def is_fetch(request):
    return request.url.startswith("http") and not request.is_navigation_request()


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens the page, and fails the test on any script error, dialog or request."""
    page, trouble = browser.new_page(), []
    address = (tmp_path / "report.html").as_uri()
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog), dialog.dismiss()))
    page.on("console", lambda note: note.type == "error" and trouble.append(note.text))
    page.on("request", lambda sent: is_fetch(sent) and trouble.append(sent.url))

    def opened(width=1280, height=1000):
        page.set_viewport_size({"width": width, "height": height})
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
    clusters = json.loads(batch.finished[0].outcomes[1].line)["clusters"]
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
    monkeypatch.setattr(cluster_files, "RESULTS_SHOWN", 40)
    snippet_clusters.write_clusters(run_batch(queries), tmp_path)
    assert "the first 2 queries" in (tmp_path / "report.html").read_text()
    assert len((tmp_path / "clusters.jsonl").read_text().splitlines()) == 4


def test_methods_side_by_side_down_to_the_query(queries, tmp_path, open_report):
    other = tmp_path / "$$tool$$ <b>.jsonl"
    other.write_text(
        json.dumps({"query": "jaguar", "clusters": [{"label": ODD_NAME, "members": ["jaguar-1"]}]})
    )
    evaluation = compare(queries, ["stc"], others=read_cluster_files([str(other)]))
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


def view_of(page):
    page.wait_for_selector("body[data-ready]")
    return page.input_value("#query"), page.inner_text("#heading"), page.inner_text("#results")


def test_the_view_survives_a_reload_sharing_and_a_visit_to_a_result(tmp_path, open_report):
    class Site(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    (tmp_path / "result.html").write_text("<link rel=icon href=data:,>A result")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Site, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        link = f"http://127.0.0.1:{server.server_port}/result.html"
        rows = pd.read_csv(write_sample(tmp_path), sep="\t").replace("mercury", "a&b #c=ü")
        snippet_clusters.write_clusters(run_batch(read_queries(rows.assign(url=link))), tmp_path)
        page = open_report()
        page.focus("#query")
        for key in ("ArrowDown", "Tab", "ArrowDown"):
            page.keyboard.press(key)
        view, address = view_of(page), page.url
        assert (view[0], page.evaluate("cluster.selectedIndex")) == ("a&b #c=ü", 1)
        page.reload()
        assert view_of(page) == view
        page.locator("#results a").first.click()
        page.wait_for_url(link)
        page.go_back()
        assert view_of(page) == view
        server.shutdown()
    page.goto("about:blank")
    page.goto(address)
    assert view_of(page) == view


def test_a_long_result_opens_in_full(tmp_path, open_report):
    text = "A long story goes on. " * 200 + "The end."
    snippet_clusters.write_clusters(run_batch(read_queries([{"snippet": text}])), tmp_path)
    page = open_report()
    assert len(page.inner_text("#results p")) < 700
    page.get_by_role("button", name="Show all").press("Enter")
    assert page.inner_text("#results p") == text


@pytest.mark.parametrize("width", [390, 700, 768])
def test_nothing_covers_the_results_in_a_narrow_window(queries, tmp_path, open_report, width):
    snippet_clusters.write_clusters(run_batch(queries), tmp_path)
    page = open_report(width, 500)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    on_top = """(item) => {
        item.scrollIntoView();
        const {x, y} = item.getBoundingClientRect();
        return item.contains(document.elementFromPoint(x + 20, y + 20));
    }"""
    assert {item.evaluate(on_top) for item in page.locator("#results li").all()} == {True}


def test_failures_are_named_and_the_table_sorts(queries, tmp_path, open_report):
    other = tmp_path / "tool.jsonl"
    other.write_text(json.dumps({"query": "java", "clusters": [], "error": "timed out"}))
    evaluation = compare(queries, ["stc"], others=read_cluster_files([str(other)]))
    write_evaluation(evaluation, tmp_path)
    page = open_report(390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.inner_text("#failures") == "tool failed on “java”: timed out"
    assert "over the 3 of 4 queries" in page.inner_text(".warning")

    def sorted_by(method):
        page.get_by_role("button", name=method, exact=True).press("Enter")
        return page.locator("#by-query tbody button").all_inner_texts()

    ari = dict(evaluation.scores.filter(method="stc")["query", "ari"].iter_rows())
    assert [ari[query] for query in sorted_by("stc")] == sorted(ari.values())
    assert [ari[query] for query in sorted_by("stc")] == sorted(ari.values(), reverse=True)
    assert sorted_by("tool")[0] == "java"


def test_a_large_evaluation_shows_its_worst_queries(queries, tmp_path, open_report, monkeypatch):
    monkeypatch.setattr(score_page, "QUERIES_SHOWN", 2)
    evaluation = compare(queries, ["stc"])
    write_evaluation(evaluation, tmp_path)
    shown = open_report().locator("#by-query tbody button").all_inner_texts()
    assert set(shown) == set(evaluation.scores.sort("ari")["query"][:2])
