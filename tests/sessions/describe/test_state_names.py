from dataclasses import replace

import pytest

from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.describe.rules import NameRule
from dask_seqclust.sessions.describe.state_names import period_unit, word_mixed, word_rule

MONTHS = ("Nov.99", "Dec.99", "Jan.00")


@pytest.mark.parametrize(
    ("labels", "unit"),
    [
        (MONTHS, "month"),
        (["2020-11", "2020-12", "2021-01"], "month"),
        (["month_1", "month_2"], "month"),
        (["2020Q4", "2021Q1"], "quarter"),
        (["1999", "2000"], "year"),
        (["status_1999", "status_2000"], "year"),
        (["age15", "age16"], "year"),
        (["2020-02-28", "2020-02-29"], "day"),
        (["2020-03-02", "2020-03-09"], "week"),
        (["15", "16"], "period"),
        (["1990", "1995"], "period"),
        (["age15", "age20"], "period"),
        (["wave1", "wave2"], "period"),
        (["0900", "0901"], "period"),
        ([], "period"),
    ],
)
def test_a_period_is_called_only_what_its_labels_say(labels, unit):
    assert period_unit(labels) == unit


def cluster(*lives, periods=MONTHS):
    lists = [[state for state, time in life for _ in range(time)] for life in lives]
    sessions = replace(as_sessions(lists), periods=periods)
    return sessions, sessions.weights.astype(float)


def study_then_work(*times):
    return [[("study", time), ("work", 60 - time)] for time in times]


@pytest.mark.parametrize(
    ("lives", "kind", "states", "name"),
    [
        (
            study_then_work(22, 24, 26, 60, 60),
            "path",
            ["study", "work"],
            "Study for about 2 years, then work for about 3 years",
        ),
        (
            study_then_work(6, 12, 30),
            "path",
            ["study", "work"],
            "Study for 6 to 30 months, then work for 2.5 to 4.5 years",
        ),
        (study_then_work(60, 60), "path", ["study", "study"], "Study throughout"),
        (study_then_work(20, 40), "any", ["study", "work"], "Study or work throughout"),
        (study_then_work(18, 18, 19), "any", ["work"], "Work for about 3.5 years"),
        (
            [[("work", 3), ("study", 10), ("work", 30), ("study", 2)]],
            "path",
            ["work", "study", "work"],
            "Work for about 3 months, then study for about 12 months, then work",
        ),
    ],
)
def test_a_rule_is_worded_with_the_durations_of_those_that_fit(lives, kind, states, name):
    assert word_rule(*cluster(*lives), NameRule(kind, states)) == name


def test_numbers_stay_apart_from_durations():
    numbered = cluster([("0", 24), ("6", 3)], periods=("15", "16"))
    assert (
        word_rule(*numbered, NameRule("path", ("0", "6")))
        == "State 0 for about 24 periods, then state 6 for about 3 periods"
    )


def test_a_mixed_cluster_says_where_its_time_goes():
    mostly, split = (cluster(*study_then_work(*times)) for times in ((0, 12), (12, 36)))
    assert word_mixed(*mostly) == "Mixed: on average 4.5 years in work"
    assert word_mixed(*split) == "Mixed: on average 3 years in work and 2 years in study"
