"""`cluster_sessions`: what is set aside, the goal, the make-up and the timeline."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

from dask_seqclust import InputError
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.job import cluster_sessions
from dask_seqclust.sessions.results.tables import assignments

BUY, LOOK, HELP = ["home", "item", "cart", "paid"], ["home", "item", "cart"], ["faq", "contact"]
VISITS = [BUY] * 12 + [LOOK] * 8 + [HELP] * 10 + [["x", "y"]] + [["paid"]] * 4 + [["faq"] * 3] * 5
MONDAY = datetime(2026, 3, 2, tzinfo=UTC)


def with_columns(**columns):
    return replace(as_sessions(VISITS), facts=pl.DataFrame(columns))


@pytest.fixture(scope="module")
def result():
    return cluster_sessions([*VISITS, [], ["a", "b"] * 10_001], 2, goal="paid", method="medoids")


def test_every_session_has_a_row_in_input_order(result):
    table = assignments(result)
    assert table.columns == [
        "session",
        "cluster",
        "distance",
        "reason",
        "name",
        "pages",
        "reached:paid",
    ]
    assert table["pages"].to_list()[:41] == [*VISITS, []]
    assert table["name"].to_list() == [
        *(result.model.names[at // 20] for at in range(30)),
        *[None] * 12,
    ]
    assert table["session"].to_list() == list(range(42))
    assert table["cluster"].to_list() == [0] * 20 + [1] * 10 + [-1] * 12
    reasons = ["outlier", *["in-funnel"] * 4, *["single-page"] * 5, "too-short", "too-long"]
    assert table["reason"].to_list() == [None] * 30 + reasons
    assert table["distance"].to_list() == [0] * 30 + [1] + [None] * 11


def test_the_summary_accounts_for_every_session(result):
    summary = result.summary()
    assert (summary["sessions"], summary["distinct"], summary["compared"]) == (42, 8, 31)
    assert summary["set_aside"] == {"single-page": 5, "too-short": 1, "too-long": 1, "in-funnel": 4}
    assert (summary["k"], summary["outliers"], summary["search"]) == (2, 1, "exact")
    assert summary["loss"] == 1
    assert [(c["id"], c["name"], c["size"], c["medoid"]) for c in summary["clusters"]] == [
        (0, "Home → Item → Cart", 20, LOOK),
        (1, "Faq → Contact", 10, HELP),
    ]
    assert summary["single_pages"] == [{"page": "faq", "sessions": 5}]


def test_single_page_sessions_can_be_kept():
    kept = cluster_sessions(VISITS, 2, keep_single_page=True, method="medoids")
    assert kept.labels.tolist() == [0] * 20 + [1] * 10 + [-1] * 5 + [1] * 5
    assert not any(kept.summary()["set_aside"].values())


def test_nothing_but_single_pages_is_refused_with_the_way_out():
    with pytest.raises(InputError, match=r"2 single-page.*keep_single_page="):
        cluster_sessions([["a"], ["b", "b"]])


def test_the_readers_reasons_hold():
    reasons = ["too-short" if len(visit) < 3 else None for visit in VISITS]
    found = cluster_sessions(with_columns(reason=reasons), 1).summary()
    assert found["set_aside"] == {"single-page": 5, "too-short": 15, "too-long": 0}


def test_conversion_has_wilsons_interval_and_overall_covers_every_session(result):
    rates = (result.goal.overall, *(cluster.goal for cluster in result.clusters))
    assert [rate[:2] for rate in rates] == [(16, 42), (12, 20), (0, 10)]
    for rate in rates:
        expected = binomtest(rate.reached, rate.sessions).proportion_ci(method="wilson")
        assert (rate.low, rate.high) == pytest.approx(tuple(expected), abs=1e-6)


def test_a_mistyped_goal_is_refused_with_the_nearest_page():
    with pytest.raises(InputError, match=r"goal page 'Payd'; the nearest names are 'paid'"):
        cluster_sessions(VISITS, 2, goal="Payd")


def test_make_up_hides_values_that_could_point_to_one_visitor():
    sources = ["mail"] * 15 + [None] * 5 + ["203.0.113.9"] * 3 + ["ann@example.org"] * 3
    sources += ["only-mine"] * 2 + ["Chrome/120.0.0.0"] * 12
    visitors = [*range(26), 99, 99, *range(28, 40)]
    found = cluster_sessions(with_columns(visitor=visitors, source=sources), 2, by="source")
    assert [cluster["by"]["source"] for cluster in found.summary()["clusters"]] == [
        {"mail": 15, "Chrome/120.0.0.0": 0, "(other)": 0, "(not set)": 5},
        {"mail": 0, "Chrome/120.0.0.0": 2, "(other)": 8, "(not set)": 0},
    ]


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("Customer ID", ["7", "8"] * 20),
        ("token", [f"t{at}" for at in range(40)]),
        ("origin", ["2001:db8::1", "198.51.100.4"] * 20),
    ],
)
def test_a_column_of_ids_is_refused(column, values):
    with pytest.raises(InputError, match="tells visitors apart"):
        cluster_sessions(with_columns(**{column: values}), 2, by=column)


def test_durations_and_periods_are_counted_despite_a_wrong_clock():
    starts = [MONDAY + timedelta(days=at % 5, minutes=at) for at in range(40)]
    starts[0] = datetime(1970, 1, 1, tzinfo=UTC)
    found = cluster_sessions(with_columns(start=starts, duration=np.arange(40.0)), 2)
    assert found.timeline.period == "day"
    assert found.timeline.starts == tuple(MONDAY + timedelta(days=day) for day in range(5))
    assert found.timeline.counts.tolist() == [[3, 4, 4, 4, 4], [2] * 5, [1, 0, 0, 0, 0]]
    assert found.clusters[1].profile.seconds == tuple(np.quantile(range(20, 30), [0.25, 0.5, 0.75]))


def test_input_order_changes_nothing():
    assert cluster_sessions(VISITS[::-1], 2).summary() == cluster_sessions(VISITS, 2).summary()


def test_notebooks_get_short_tables_in_which_pages_stay_text():
    found = cluster_sessions([["<b>a", "b"], ["c", "d"]], 2)
    for shown in (found._repr_html_(), found.model._repr_html_()):
        assert shown.count("<tr>") == 3
        assert "&lt;b&gt;a" in shown
        assert "<b>" not in shown
    assert found.tables["clusters"]["size"].tolist() == [1, 1]
    assert found.assignments["cluster"].tolist() == [0, 1]


def test_a_series_keeps_its_index():
    import pandas as pd

    visits = pd.Series([["a", "b"], ["c"], ["x", "y"], ["a", "b"]], index=[*"pqrs"])
    result = cluster_sessions(visits, 2)
    for found in (result, result.model.assign(visits)):
        assert found.assignments["cluster"].to_dict() == {"p": 0, "q": -1, "r": 1, "s": 0}
