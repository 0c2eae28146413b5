"""Average link and settling, against their definitions."""

from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from dask_seqclust.snippets.similar.linking import average_link, settle
from dask_seqclust.snippets.words.numbering import ABSENT


def random_similarity(seed, size):
    return squareform(np.random.default_rng(seed).random(size * (size - 1) // 2, np.float32))


def together(groups):
    return groups[:, None] == groups


@pytest.mark.parametrize("cut", [0, 0.45, 0.55, 0.8, 1])
@pytest.mark.parametrize("size", [2, 3, 17, 120])
def test_no_two_linked_groups_are_nearer_than_the_cut(size, cut):
    similarity = random_similarity(size, size)
    groups = average_link(similarity, cut)
    members = [np.flatnonzero(groups == group) for group in set(groups)]
    assert all(similarity[np.ix_(*pair)].mean() <= cut for pair in combinations(members, 2))
    assert all(similarity[np.ix_(one, one)].max() > cut for one in members if len(one) > 1)


@pytest.mark.parametrize("cut", [0.5, 0.55, 0.7])
def test_the_groups_are_scipys(cut):
    similarity = random_similarity(1, 150)
    tree = linkage(1 - squareform(similarity).astype(float), "average")
    expected = together(fcluster(tree, 1 - cut, "distance"))
    assert (together(average_link(similarity, cut)) == expected).all()


def test_results_in_no_group_join_one_or_begin_their_own():
    topics = np.array([0, 0, 1, 1, 0, 2])
    similarity = (together(topics) - np.eye(6)).astype(np.float32)
    settled = settle(similarity, np.array([0, 0, *[ABSENT] * 4]), 0.5)
    assert (together(settled) == together(topics)).all()


def test_equal_similarities_end():
    assert len(set(average_link(np.full((50, 50), 0.1, np.float32), 0.05))) == 1


@pytest.mark.parametrize("seed", range(5))
def test_no_single_move_improves_settled_groups(seed):
    size, cut = 25, 0.5
    similarity = random_similarity(seed, size)

    def value(groups):
        return np.triu((similarity - cut) * together(groups), 1).sum()

    linked = average_link(similarity, cut)
    settled = settle(similarity, linked, cut)
    assert value(settled) >= value(linked)
    for result in range(size):
        for group in range(size + 1):
            moved = np.where(np.arange(size) == result, group, settled)
            assert value(moved) <= value(settled) + 1e-5
