from itertools import combinations

import numpy as np
import polars as pl
import pytest

from dask_seqclust.samples.sessions import planted_journeys
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.quality import discrepancy

PLACES, GROUPS = [0, 1, 1, 3, 7, 8, 8, 12, 20, 5], list("aaaabbbbcb")


def analysed(lists, values, weights=None, seed=0):
    column = pl.Series("group", values)
    return discrepancy.analyse_discrepancy(
        as_sessions(lists), column, weights, Measure("sam"), seed
    )


def on_a_line(places):
    return [["a"] * (place + 1) for place in places]


@pytest.mark.parametrize(
    ("weights", "f", "r2"),
    [
        (None, 9.6090909, 0.7330097),
        ([2, 1, 3, 1, 1, 2, 1, 1, 2, 4], 23.4263658, 0.7574885),
        ([0.3, 1.2, 0.5, 2.5, 0.7, 1, 0.2, 1.9, 1.4, 1.1], 10.0357472, 0.7201442),
    ],
)
def test_the_figures_are_those_of_traminers_dissassoc(weights, f, r2):
    found = analysed(on_a_line(PLACES), GROUPS, weights)
    assert (found.pseudo_f, found.r2) == pytest.approx((f, r2))
    assert (found.groups, found.sessions, found.sampled) == (3, 10, False)


def test_the_p_value_nears_that_of_all_permutations_and_follows_the_seed():
    places, first = np.array([0, 0, 0, 1, 1, 4, 4, 4, 6]), (0, 1, 3, 5)
    apart = np.abs(places[:, None] - places)

    def within(some):
        own = np.isin(np.arange(9), some)
        return sum(apart[side][:, side].sum() / side.sum() for side in (own, ~own))

    exact = np.mean([within(some) <= within(first) + 1e-9 for some in combinations(range(9), 4)])
    p = [analysed(on_a_line(places), np.isin(range(9), first), seed=s).p_value for s in (0, 0, 1)]
    assert p == pytest.approx([exact] * 3, abs=0.05)
    assert p[0] == p[1] != p[2]


def test_sessions_without_a_value_or_a_weight_are_left_out():
    more = analysed(on_a_line([*PLACES, 2, 4, 9]), [*GROUPS, None, "", "a"], [1] * 12 + [0])
    assert more == analysed(on_a_line(PLACES), GROUPS)


@pytest.mark.parametrize(
    ("places", "values"),
    [([1, 2, 3], "aaa"), ([1, 2, 3], "abc"), ([1, 1, 1], "aab"), ([1], [None])],
)
def test_without_a_contrast_there_is_no_test(places, values):
    found = analysed(on_a_line(places), list(values))
    assert (found.pseudo_f, found.r2, found.p_value) == (None, None, None)
    assert "no test" in found.sentence()


def test_a_sample_finds_a_real_effect_and_no_other(monkeypatch):
    lists, truth = planted_journeys(1000, 3, noise=0.3)
    whole, chance = analysed(lists, truth), analysed(lists, np.arange(1000) % 20)
    monkeypatch.setattr(discrepancy, "_WHOLE_WORK", 0)
    monkeypatch.setattr(discrepancy, "_SAMPLE_WORK", 500_000_000)
    real = analysed(lists, truth)
    unrelated = [analysed(lists, np.arange(1000) % 20, seed=seed) for seed in range(10)]
    assert real.sampled
    assert (real.r2, real.p_value) == (pytest.approx(whole.r2, abs=0.03), 0.001)
    # Such a sample's own R² is some 0.14.
    assert np.mean([one.r2 for one in unrelated]) == pytest.approx(chance.r2, abs=0.02)
    assert np.median([one.p_value for one in unrelated]) > 0.1
    assert f"a sample of {real.sessions}" in real.sentence()
