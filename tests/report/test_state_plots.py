import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.patches import StepPatch

import dask_seqclust as sc
from dask_seqclust.errors import InputError
from dask_seqclust.report import state_plots, study_plots
from dask_seqclust.report.session_report import write_report

MONTHS = [f"{year}-{month:02}" for year in (2001, 2002, 2003) for month in range(1, 13)]
ODD = r"$\nope$ <b>学校"
PLOTS = [
    state_plots.distribution_plot,
    state_plots.index_plot,
    state_plots.representative_plot,
    state_plots.mean_time_plot,
    state_plots.transition_plot,
    study_plots.tree_plot,
    study_plots.quality_plot,
]


def careers(school="school"):
    rng = np.random.default_rng(0)
    lives = [[school] * time + ["work"] * (36 - time) for time in rng.integers(22, 27, 60)]
    lives += [["jobless"] * time + ["work"] * (36 - time) for time in rng.integers(33, 37, 30)]
    lives[0][5] = None
    return pd.DataFrame(lives, columns=MONTHS).assign(weight=[1] * 60 + [0.5] * 30)


def studied(table):
    sequences = sc.read_sessions(table, keep_columns=["weight"])
    return sc.cluster_sessions(sequences, "2-4", method="ward", metric="om", weight_column="weight")


@pytest.fixture(scope="module")
def result():
    return studied(careers())


@pytest.mark.parametrize("plot", PLOTS)
def test_each_plot_saves_as_svg_and_png(result, plot, tmp_path):
    figure = plot(result)
    for name in ("plot.svg", "plot.png"):
        figure.savefig(tmp_path / name, dpi=40)
    assert ElementTree.parse(tmp_path / "plot.svg").getroot().tag.endswith("svg")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_distribution_shows_the_shares_under_the_inputs_labels(result):
    figure = state_plots.distribution_plot(result, 0)
    [panel], [legend] = figure.axes, figure.legends
    keyed = zip(legend.get_texts(), legend.get_patches(), strict=True)
    state_of = {to_hex(patch.get_facecolor()): text.get_text() for text, patch in keyed}
    tops = {
        state_of[to_hex(layer.get_facecolor())]: layer.get_data().values
        for layer in panel.findobj(StepPatch)
    }
    assert list(state_of.values()) == ["jobless", "school", "work", "missing"]
    assert tops["school"][[0, 5, 35]] == pytest.approx([1, 59 / 60, 0])
    assert [label.get_text() for label in panel.get_xticklabels()] == MONTHS[::12]
    assert "n = 60; 80% weighted" in panel.get_title("left")


def test_an_index_plot_covers_the_whole_length(result):
    [image] = state_plots.index_plot(result, "all").axes[0].images
    assert image.get_array().shape[1] == 36


def test_the_tree_is_cut_between_the_last_two_merges(result):
    [panel] = study_plots.tree_plot(result).axes
    assert result.tree.heights[-2] < panel.lines[0].get_xdata()[0] < result.tree.heights[-1]
    assert [label.get_text() for label in panel.get_yticklabels()] == [
        "Cluster 0: 80%",
        "Cluster 1: 20%",
    ]


def test_a_plot_says_what_the_result_lacks(result):
    web = sc.cluster_sessions([["a", "b"], ["b", "c"]], 2, method="medoids")
    for plot, message in zip(PLOTS[-3:], ["state sequences", "no tree", "no range"], strict=True):
        with pytest.raises(InputError, match=message):
            plot(web)
    with pytest.raises(InputError, match="0 to 1"):
        state_plots.index_plot(result, 2)


def test_later_sequences_are_described_too(result):
    later = result.model.assign(sc.read_sessions(careers()[60:], keep_columns=["weight"]))
    assert [profile.size for profile in later.states.clusters] == [0, 30]
    assert len(state_plots.representative_plot(later).axes) == 2
    assert later.summary()["states"]["periods"] == MONTHS


def test_the_report_leads_with_the_states_and_fits_a_phone(browser, tmp_path):
    write_report(studied(careers(ODD)), tmp_path / "report.html")
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())
    page.wait_for_selector("body[data-ready]")
    assert page.locator("h2").first.inner_text() == "States over time"
    assert page.locator(".paper").first.bounding_box()["y"] < 800
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    labels = page.locator('[aria-label="Mean time in each state, all"] text')
    assert ODD in labels.all_text_contents()
    assert min(label.bounding_box()["height"] for label in labels.all()) > 10
    swatches = page.locator(".state-key span, .page").filter(has_text="jobless").locator("i")
    colours = swatches.evaluate_all("all => all.map(one => getComputedStyle(one).backgroundColor)")
    assert len(colours) > 3
    assert len(set(colours)) == 1
    told = page.inner_text("main").partition("What was read\n")[0]
    assert not re.search(r"(?i)session|page|visit|journey", told)
