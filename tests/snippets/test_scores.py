from dataclasses import astuple
from math import isnan

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from dask_seqclust.snippets.scores import adjusted_rand_index, score


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=30))
def test_ari_is_scikit_learns(pairs):
    truth, found = zip(*pairs, strict=True)
    assert adjusted_rand_index(truth, found) == pytest.approx(adjusted_rand_score(truth, found))


def test_overlaps_several_classes_and_unlabelled_results():
    gold = [["a"], ["a"], ["b", "a"], ["b"], [], ["c"], ["c"]]
    scores = score([(0, 1, 4), (1, 2, 3)], gold)
    assert scores.ari == pytest.approx(adjusted_rand_score(list("aabbcc"), [0, 0, 1, 1, 2, 3]))
    # a (3 results) matches the first cluster, b (2) the second, and c (2) none.
    expected = (3 + 2 * 2 / 3) / 7, (3 * 2 / 3 + 2) / 7, (3 * 0.8 + 2 * 0.8) / 7, 5 / 7
    assert astuple(scores)[1:] == pytest.approx(expected)


def test_f_reads_ten_clusters_and_ari_all():
    scores = score([(at,) for at in range(10)] + [(10, 11)], [[]] * 10 + [["a"]] * 2)
    assert (scores.f, scores.ari) == (0, 1)


def test_without_labels_only_coverage_is_defined():
    *others, coverage = astuple(score([(0,)], [[], []]))
    assert all(map(isnan, others))
    assert coverage == 0.5
