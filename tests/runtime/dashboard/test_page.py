import pytest
from distributed import Client, LocalCluster
from playwright.sync_api import expect

from dask_seqclust.runtime.cluster import connect
from dask_seqclust.runtime.dashboard import page as dashboard
from dask_seqclust.runtime.dashboard.events import publish
from tests.jobs import read_answers, write_inputs

expect.set_options(timeout=60_000)
DONE, WAITING, BLANK = [37, 99, 168], [221, 227, 234], [0, 0, 0]


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


def colour(page, x, y):
    read = "([x, y]) => [...find('canvas').getContext('2d').getImageData(x, y, 1, 1).data]"
    return page.evaluate(read, [x, y])[:3]


def test_the_page_follows_a_job_on_a_scheduler_that_was_running(cluster, page):
    with connect(scheduler=cluster.scheduler_address) as client:
        page.goto(client.dashboard_link.replace("/status", "/seqclust"))
        expect(page.locator("#idle")).to_be_visible()

        publish("matrix", edges=[0, 30, 40], pairs=780, cells=1000)
        publish("block", row=0, column=1, pairs=300, cells=100)
        expect(page.locator("#pairs")).to_have_text("300 of 780")
        expect(page.locator("#left")).to_contain_text(" s")
        places = [(900, 100), (100, 100), (100, 900)]
        assert [colour(page, *place) for place in places] == [DONE, WAITING, BLANK]

        publish("block", row=0, column=0, pairs=435, cells=800)
        publish("block", row=1, column=1, pairs=45, cells=100)
        for number, loss in enumerate([1500.0, 1300.0, 1250.5]):
            publish("round", number=number, loss=loss)
        publish("queries", done=3, total=8, scores={"<b>stc": 0.25, "ssnc": float("nan")})
        expect(page.locator("#done")).to_have_text("3 of 8")
        expect(page.locator("#blocks")).to_have_text("3 of 3")
        expect(page.locator("#left")).to_have_text("done")
        expect(page.locator("#loss")).to_have_text("1,250.5")
        expect(page.locator("circle")).to_have_count(3)
        expect(page.locator("td")).to_have_text(["<b>stc", "0.250", "ssnc", ""])

    with connect(scheduler=cluster.scheduler_address):
        expect(page.locator("#idle")).to_be_visible()


def test_both_jobs_report_to_the_page(cli, cluster, page, tmp_path):
    inputs = write_inputs(tmp_path, visitors=40, queries=3)
    assert cli(*inputs.sessions_job(tmp_path / "out")).exit_code == 0
    page.goto(cluster.dashboard_link.replace("/status", "/seqclust"))
    expect(page.locator("#pairs")).to_have_text("780 of 780")
    loss = read_answers(tmp_path / "out")["search"][0]
    expect(page.locator("#loss")).to_have_text(f"{round(loss, 1):g}")

    assert cli(*inputs.snippets_job(tmp_path / "out")).exit_code == 0
    expect(page.locator("#done")).to_have_text("3 of 3")
    expect(page.locator("#matrix")).to_be_hidden()


def test_a_job_leaves_no_plugin_on_the_callers_scheduler(cli, cluster, tmp_path):
    before = set(cluster.scheduler.plugins)
    assert cli(*write_inputs(tmp_path, 40, 3).sessions_job(tmp_path / "out")).exit_code == 0
    assert set(cluster.scheduler.plugins) == before
    assert not any("seqclust" in name for name in before)


def test_dasks_own_pages_load_on_the_default_cluster_and_lead_to_ours(page):
    with connect(workers=1) as client:
        page.goto(client.dashboard_link)
        expect(page.locator("canvas").first).to_be_attached()
        page.get_by_role("link", name="Seqclust").click()
        expect(page.locator("#connection")).to_have_text("Live")
    expect(page.locator("#connection")).to_contain_text("closed")


def test_a_page_that_cannot_be_put_up_fails_nothing():
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with LocalCluster(n_workers=1, processes=False, **addresses) as cluster:
        del cluster.scheduler.http_application
        with Client(cluster) as client:
            assert "no /seqclust page" in dashboard.announce(client)
        with connect(scheduler=cluster.scheduler_address) as client:
            publish("round", number=0, loss=1.0)
            assert client.submit(abs, -1).result() == 1


def test_the_performance_report_needs_no_network(cluster, page, tmp_path):
    report = tmp_path / "new" / "dask.html"
    with connect(scheduler=cluster.scheduler_address, performance_report=report) as client:
        client.submit(abs, -1).result()
    requests = []
    page.route("http*://**", lambda route: (requests.append(route.request.url), route.abort()))
    page.goto(report.as_uri())
    expect(page.get_by_text("number of tasks: 1")).to_be_visible()
    assert not requests
