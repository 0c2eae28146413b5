import random
import signal

import pytest
from distributed import Client, LocalCluster
from playwright.sync_api import expect

from dask_seqclust.errors import JobError
from dask_seqclust.runtime import progress
from dask_seqclust.runtime.cluster import connect
from dask_seqclust.runtime.dashboard import page as dashboard
from tests.jobs import read_answers, start, write_inputs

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


@pytest.fixture
def watched(client, page):
    """The page, on the shared scheduler."""
    page.goto(page_url(dashboard.announce(client)))
    return page


def page_url(note):
    return note.split()[-1].rstrip(")")


def stage(page, title):
    return page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=title, exact=True))


def test_the_page_follows_a_job(watched):
    with progress.job("<b>A job"):
        with progress.bar("Aligning", 3) as advance:
            mark = progress.matrix([0, 30, 40])
            expect(watched.locator("#left")).to_have_text("not known yet")
            progress.expect("Swapping", 600)
            mark(0, 1)
            advance()
            expect(watched.locator("#left")).to_have_text("about 10 min")
            expect(watched.locator("#pairs")).to_have_text("300 of 780")
            expect(stage(watched, "Aligning")).to_contain_text("1 of 3")
            expect(stage(watched, "Swapping")).to_contain_text("to come")
            places = [(900, 100), (100, 100), (100, 900)]
            assert [colour(watched, *place) for place in places] == [DONE, WAITING, BLANK]
        for loss in (1500, 1300, 1250.5):
            progress.plot("Loss", loss)
        progress.tabulate("Mean ARI", {"<b>stc": 0.25, "ssnc": float("nan")})
        expect(watched.locator("#figures td")).to_have_text(["0.250", "–"])
        expect(watched.locator("#figures th")).to_have_text(["<b>stc", "ssnc"])
        expect(watched.locator("#figures h2")).to_have_text(["Loss: 1,250.5", "Mean ARI"])
        expect(watched.locator("circle")).to_have_count(3)
        expect(watched.locator("#state")).to_have_text("Running")
    expect(watched.locator("#state")).to_have_text("Finished")
    expect(watched.locator("#title")).to_have_text("<b>A job")


def test_the_page_says_why_a_job_failed(watched):
    with pytest.raises(JobError), progress.stage("Aligning"):
        raise JobError("no room; use --search=sample")
    expect(watched.locator("#state")).to_have_text("Failed")
    expect(watched.locator("#problem")).to_have_text("no room; use --search=sample")
    expect(stage(watched, "Aligning")).to_contain_text("failed")


@pytest.mark.parametrize(
    ("workers", "kind", "state"),
    [
        (["--workers", 1], None, "Finished"),
        (["--workers", 1], signal.SIGINT, "Interrupted"),
        ([], signal.SIGTERM, "Interrupted"),
        ([], signal.SIGKILL, "Lost"),
    ],
)
def test_the_page_says_how_a_command_ended(page, tmp_path, workers, kind, state):
    job = write_inputs(tmp_path, visitors=40).sessions_job(tmp_path / "out")
    if kind:  # far too long to end by itself
        choose = random.Random(0)
        lines = (" ".join(choose.choices("abcdefgh", k=2000)) for _ in range(900))
        job[2] = tmp_path / "long.txt"
        job[2].write_text("\n".join(lines))
    with start(*job, *workers) as command:
        page.goto(page_url(command.stderr.readline()))
        if kind:
            expect(page.locator("#state")).to_have_text("Running")
            command.send_signal(kind)
        command.communicate()
    expect(page.locator("#connection")).to_contain_text("closed")
    expect(page.locator("#state")).to_have_text(state)
    if not kind:
        expect(page.locator("#pairs")).to_have_text("780 of 780")


def test_a_job_whose_client_is_gone_is_not_shown_as_running(cluster, watched):
    with Client(cluster) as other, progress.stage("Abandoned"):
        expect(watched.locator("#title")).to_have_text("Abandoned")
        other.close()
        expect(watched.locator("#state")).to_have_text("Lost")
        expect(watched.locator("#connection")).to_have_text("Live")


def test_each_job_on_a_scheduler_has_its_own_figures(cli, watched, tmp_path):
    inputs = write_inputs(tmp_path, visitors=40, queries=3)
    assert cli(*inputs.sessions_job(tmp_path / "out")).exit_code == 0
    expect(watched.locator("#pairs")).to_have_text("780 of 780")
    loss = read_answers(tmp_path / "out")["search"][0]
    expect(watched.locator("#figures h2")).to_have_text(f"Loss: {loss:g}")

    assert cli(*inputs.snippets_job(tmp_path / "out")).exit_code == 0
    expect(stage(watched, "Clustering queries")).to_contain_text("finished")
    expect(watched.locator("#matrix")).to_be_hidden()
    expect(watched.locator("#figures h2")).to_have_count(0)

    watched.get_by_label("Job").select_option(index=1)
    expect(watched.locator("#title")).to_have_text("sessions cluster")
    expect(watched.locator("#pairs")).to_be_visible()


@pytest.mark.parametrize(
    ("method", "searching"),
    [([], "Finding the kinds of visit"), (["--search", "sample"], "Searching for medoids")],
)
def test_every_stage_of_a_sampled_search_shows_and_ends(cli, watched, tmp_path, method, searching):
    job = write_inputs(tmp_path, visitors=2500).sessions_job(tmp_path / "out", method=method)
    assert cli(*job).exit_code == 0
    expect(watched.locator("#state")).to_have_text("Finished")
    for title in ("Preparing sessions", searching, "Writing the results"):
        expect(stage(watched, title)).to_contain_text("finished")
    expect(watched.get_by_role("row").filter(has_text="to come")).to_have_count(0)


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
        with connect(scheduler=cluster.scheduler_address) as client, progress.stage("Any"):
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
