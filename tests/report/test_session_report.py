"""The session report, in a real browser, and its plots."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random

import polars as pl
import pytest
from bokeh.plotting import figure

from dask_seqclust import InputError, SessionModel, read_sessions
from dask_seqclust.report import session_plots as plots
from dask_seqclust.report.session_report import write_report
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.job import cluster_sessions
from dask_seqclust.sessions.results.sentences import goal_sentence
from tests.shop import ERROR, GOAL, as_csv, shop_visits

MARKUP = "</script><img src=x onerror=alert(1)>"
TEX = "$$\\frac{$$ {{ 7 * 7 }}"
SHOP, ODD = ["/", "/item", "/cart", "/paid"], [MARKUP, TEX, "/item"]
VISITS = [SHOP] * 40 + [SHOP[:3]] * 20 + [ODD] * 30 + [["/x", "/y"]] + [["/"]] * 9


@pytest.fixture(scope="module")
def result():
    table = {
        "visitor": [f"person-{at}" for at in range(100)],
        "start": [datetime(2026, 3, 2, tzinfo=UTC) + timedelta(hours=at) for at in range(100)],
        "duration": [120.0] * 100,
        "device": ["phone", MARKUP] * 50,
    }
    sessions = replace(as_sessions(VISITS), facts=pl.DataFrame(table))
    return cluster_sessions(sessions, 2, goal="/paid", by="device", method="medoids")


@pytest.fixture(scope="module")
def opened(browser, tmp_path_factory):
    def open_report(result, width=1280):
        file = tmp_path_factory.mktemp("report") / "report.html"
        write_report(result, file, "dask-seqclust sessions cluster '<b>.log'")
        page, faults = browser.new_page(viewport={"width": width, "height": 800}), []
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda line: line.type in ("warning", "error") and faults.append(line))
        page.on("request", lambda asked: asked.url == file.as_uri() or faults.append(asked.url))
        page.goto(file.as_uri())
        page.wait_for_selector("body[data-ready]")
        assert not faults
        assert all(place.locator("canvas").count() for place in page.locator(".figure").all())
        return page

    return open_report


@pytest.fixture(scope="module")
def page(opened, result):
    return opened(result)


def test_the_clusters_come_first_as_selectable_text(page):
    row = " ".join(page.locator("#clusters tr").nth(1).inner_text().split())
    assert row == "0 Home → Item 100% visit / → /item (others: 0%) 60 65.9% 66.7% 54.1% to 77.3%"
    assert page.locator("#clusters").bounding_box()["y"] < 400
    assert page.evaluate("document.documentElement.scrollWidth") == 1280


def test_the_cart_is_in_the_funnel_and_so_in_no_name(result):
    assert list(result.summary()["goal"]["funnel"]) == ["/cart"]


def test_every_section_is_there(page):
    assert [title.get_attribute("id") for title in page.locator("h2").all()] == [
        *("goal", "by", "details", "single-page", "timeline", "distances"),
        *("outliers", "quality", "reading", "options"),
    ]
    card = page.locator("#cluster-0").inner_text()
    for expected in ("2 pages", "2 min", "66.7% convert", "overall 40.0%", "phone"):
        assert expected in card


def test_page_names_stay_text_and_visitors_stay_out(page):
    assert page.locator("#cluster-1 > .medoid .page").all_inner_texts() == ODD
    assert page.locator("pre").inner_text().endswith("'<b>.log'")
    assert page.locator("img").count() == 0
    assert "person-" not in page.content()


def test_an_index_plot_names_the_page_under_the_mouse_as_text(page):
    page.locator("#figure-index-1").hover(position={"x": 40, "y": 100})
    assert page.locator(".bk-tooltip-row-value").first.inner_text() == MARKUP


def test_a_page_has_one_colour_in_every_plot_and_label(page):
    colours = page.evaluate("""() => {
        const paint = (colour) => Object.assign(new Option().style, {color: colour}).color;
        const all = [...document.querySelectorAll(".page")];
        const labels = all.filter((label) => label.innerText == "/item");
        const cells = ["index-0", "index-1"].map((name) => {
            const plot = Bokeh.documents.map((d) => d.get_model_by_name(name)).find(Boolean);
            const {page, colour} = plot.renderers[0].data_source.data;
            return paint(colour[page.indexOf("/item")]);
        });
        return [...cells, ...labels.map((l) => getComputedStyle(l.firstChild).backgroundColor)];
    }""")
    assert len(colours) > 6
    assert len(set(colours)) == 1


def test_an_assignment_shows_how_the_shares_moved(opened, result):
    page = opened(result.model.assign([SHOP] * 50))
    assert "“Home → Item” rose from 65.9% to 100.0%" in page.locator(".lead").inner_text()
    assert "▼ -33.0" in page.locator("#clusters").inner_text()
    assert page.locator("#figure-shares").count() == 1


def test_weak_structure_is_said_at_the_top(opened):
    random = Random(0)
    page = opened(cluster_sessions([random.choices("abcdefgh", k=6) for _ in range(150)]))
    assert page.locator(".warning").inner_text().startswith("Weak structure")
    assert page.locator("#figure-choice").count() == 1


def test_the_smallest_results_have_a_report(result, tmp_path):
    for small, expected in (
        (cluster_sessions([["a", "b"]], goal="b"), "1 kind of journey"),
        (result.model.assign([["/"]], goal="/paid"), "all were set aside"),
    ):
        write_report(small, tmp_path / "report.html")
        assert expected in (tmp_path / "report.html").read_text("utf-8")


def test_many_clusters_of_long_sessions_with_long_names_stay_under_five_megabytes(tmp_path):
    random = Random(0)
    site = [f"/{at}/{'long-name-' * 30}{at}" for at in range(300)]
    routes = [random.choices(site, k=60) for _ in range(210)]
    visits = [[*route[: 50 + at], site[at]] for route in routes for at in range(4)] * 4
    write_report(cluster_sessions(visits, 210), tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size < 5_000_000


def test_each_plot_is_a_figure_of_the_results_numbers(result):
    def drawn(plot, column):
        assert isinstance(plot, figure)
        sources = (renderer.data_source.data for renderer in plot.renderers)
        return list(next(data[column] for data in sources if column in data))

    assert drawn(plots.shares_plot(result), "share") == [60 / 91, 30 / 91, 1 / 91]
    assert drawn(plots.goal_plot(result), "rate") == [40 / 60, 0, 0]
    assert drawn(plots.distances_plot(result), "distance") == pytest.approx([0, 2 / 3, 2 / 3, 0])
    assert drawn(plots.timeline_plot(result), "share")[:3] == [1, 1, 0.5]
    index = plots.index_plot(result, 1)
    assert drawn(index, "page") == ODD * 30
    assert [item.label.value for item in index.legend.items] == ODD
    with pytest.raises(InputError, match="no k was tried"):
        plots.choice_plot(result)


@pytest.fixture(scope="module")
def shop():
    return cluster_sessions(shop_visits(1500)[0], 4, goal=GOAL)


def test_the_headline_says_which_converts_best_and_which_worst(opened, shop):
    worst, *_, best = sorted(shop.clusters, key=lambda cluster: cluster.goal.rate)
    lead = opened(shop).locator(".lead").inner_text()
    assert f"“{best.name}” converts best" in lead
    assert f"“{worst.name}” converts worst" in lead


def test_one_cluster_far_below_the_rest_is_named_first():
    kinds = {"a": 50, "b": 52, "c": 48, "low": 5}
    visits = [
        [f"/{k}", f"/{k}/2", *[GOAL] * (at < n)] for k, n in kinds.items() for at in range(100)
    ]
    said = goal_sentence(cluster_sessions(visits, 4, goal=GOAL), 0)
    assert said.endswith(
        "“Low → Low 2” converts worst, at 5.0%. 3 clusters convert best, at 48.0% to 52.0%."
    )


@pytest.mark.parametrize("width", [390, 768])
def test_a_narrow_screen_breaks_no_word_and_cramps_no_plot(opened, shop, width):
    page = opened(shop, width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    broken = page.evaluate("""() => {
        const main = document.querySelector("main");
        const texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
        const found = [];
        while (texts.nextNode()) {
            for (const word of texts.currentNode.data.matchAll(/[a-z]+/gi)) {
                const range = new Range();
                range.setStart(texts.currentNode, word.index);
                range.setEnd(texts.currentNode, word.index + word[0].length);
                if (range.getClientRects().length > 1) found.push(word[0]);
            }
        }
        return found;
    }""")
    assert broken == []
    frames = page.evaluate(
        "Bokeh.index.roots.filter((v) => v.frame).map((v) => v.frame.bbox.width)"
    )
    assert min(frames) > 270


def test_every_plot_fits_a_sheet_of_paper_without_being_drawn_again(opened, shop):
    page, paper = opened(shop), 700
    widths = page.evaluate("Bokeh.index.roots.filter((v) => v.frame).map((v) => v.bbox.width)")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": paper, "height": 1000})
    places = [place.bounding_box() for place in page.locator(".figure").all()]
    assert max(place["x"] for place in places) + max(widths) <= paper
    assert page.evaluate("document.documentElement.scrollWidth") == paper


def test_a_cluster_leads_back_and_to_the_next(opened, shop):
    page = opened(shop)
    page.locator("#row-0 .name").click()
    page.locator("#cluster-0").get_by_text("Next").click()
    assert page.url.endswith("#cluster-1")
    page.locator("#cluster-1").get_by_text("All clusters").click()
    assert 0 <= page.locator("#row-1").bounding_box()["y"] + 1 < 800


def test_assign_leads_with_the_changes_and_keeps_each_pages_colour(opened, shop):
    def looks(page):
        return page.evaluate("""Object.fromEntries([...document.querySelectorAll(".page")].map(
            (label) => [label.innerText.replace(/ ×.*/, ""), label.firstChild.className]))""")

    visits, journeys = shop_visits(1200, seed=1, failing=0.5)
    later = opened(shop.model.assign([v for v, j in zip(visits, journeys, strict=True) if j]))
    assert f"{ERROR} is new" in later.locator(".lead").inner_text()
    before, after = looks(opened(shop)), looks(later)
    assert len(before.keys() & after) > 20
    assert all(before[page] == after[page] for page in before.keys() & after)


def test_a_reader_renames_a_cluster_and_saves_the_model(opened, shop, tmp_path):
    page, name = opened(shop), f'Käufer "1" {MARKUP}'
    page.get_by_text("Rename clusters").click()
    page.get_by_label("Name of cluster 3").fill(name)
    assert page.locator("#cluster-3 h3").inner_text() == f"3 {name}"
    with page.expect_download() as saving:
        page.get_by_text("Save model.json").click()
    saving.value.save_as(tmp_path / saving.value.suggested_filename)
    assert SessionModel.load(tmp_path).text == shop.model.renamed({3: name}).text


def test_dates_and_periods_are_in_the_zone_of_reading(opened, tmp_path):
    log = as_csv(tmp_path / "events.csv", shop_visits(200)[0])  # from 1 March, 21:20 UTC
    result = cluster_sessions(read_sessions(log, timezone="Asia/Tokyo"), 2)
    assert (
        opened(result).locator("#period").inner_text()
        == "2 March 2026 to 10 March 2026 (Asia/Tokyo)"
    )
    assert str(result.timeline.starts[0]) == "2026-03-02 00:00:00+09:00"
    assert "Asia/Tokyo" in plots.timeline_plot(result).xaxis[0].axis_label
