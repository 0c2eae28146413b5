"""Profiles of clusters, against plain counting."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dask_seqclust.samples.sessions import planted_journeys
from dask_seqclust.sessions.cluster.labelling import Labelling
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.describe import tallies
from dask_seqclust.sessions.describe.placement import Placement
from dask_seqclust.sessions.describe.profiles import profile_clusters
from dask_seqclust.sessions.prepare.screening import screen


def profiles_of(visits, label_of, k, distance_of=len):
    screening = screen(as_sessions(visits), keep_single_page=True)
    distinct = [visits[at] for at in screening.compared.firsts]
    labels, distances = (np.array(list(map(of, distinct))) for of in (label_of, distance_of))
    labelling = Labelling(labels, distances, labels < -1)
    return profile_clusters(Placement(screening, k, labelling))


def holds(visit, pages):
    return pages in (list(zip(visit)) + list(pairwise(visit)))


@given(
    st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=9), max_size=30),
    st.sampled_from([4, 2**30]),  # so many pages leave room for only tiny batches
)
def test_a_session_counts_once_for_each_of_its_pages_and_steps(visits, page_count):
    sessions = as_sessions(visits)
    pages, steps = tallies.tally_pages_and_steps(
        sessions.distinct, np.arange(len(sessions.distinct)), sessions.weights, page_count
    )
    coded = [[sessions.pages.index(page) for page in visit] for visit in visits]
    assert dict(zip(*vars(pages).values(), strict=True)) == Counter(
        page for visit in coded for page in set(visit)
    )
    assert dict(zip(*vars(steps).values(), strict=True)) == Counter(
        a * page_count + b for visit in coded for a, b in set(pairwise(visit))
    )


def test_figures_equal_those_of_plain_counting():
    visits, planted = planted_journeys(600, 3, strays=0.1)
    label = {tuple(visit): int(at) for visit, at in zip(visits, planted, strict=True)}
    profiles = profiles_of(visits, lambda visit: label[tuple(visit)], 3)
    for at, profile in zip([0, 1, 2, -1], profiles, strict=True):
        inside = [visit for visit in visits if label[tuple(visit)] == at]
        outside = [visit for visit in visits if label[tuple(visit)] != at]
        lengths = list(map(len, inside))
        assert profile.size == len(inside)
        assert profile.mean_distance == pytest.approx(np.mean(lengths))
        quartiles = np.quantile(lengths, [0.25, 0.5, 0.75], method="inverted_cdf")
        assert profile.length == tuple(quartiles)
        assert len(profile.pages) == 5
        for trait in profile.pages + profile.steps:
            assert trait.share == pytest.approx(np.mean([holds(v, trait.pages) for v in inside]))
            assert trait.elsewhere == pytest.approx(
                np.mean([holds(v, trait.pages) for v in outside])
            )
        for shares, end in ((profile.entries, 0), (profile.exits, -1)):
            counts = Counter(visit[end] for visit in inside)
            assert shares[0].share == max(counts.values()) / len(inside)
            assert all(share == counts[page] / len(inside) for page, share in shares)
        for example in profile.examples + profile.sample:
            assert inside.count(list(example.pages)) == example.sessions > 0


def test_order_alone_sets_clusters_apart_by_steps_and_not_by_pages():
    forth, back, _ = profiles_of([["a", "b"]] * 30 + [["b", "a"]] * 20, lambda v: v[0] == "b", 2)
    assert forth.pages == back.pages == ()
    assert forth.steps == ((("a", "b"), 1.0, 0.0),)
    assert back.steps == ((("b", "a"), 1.0, 0.0),)


def test_the_sample_follows_the_weights_from_the_medoid_outwards():
    visits = [["a", "b", "c"]] * 200 + [["a", "b"]] * 800
    profile, outliers = profiles_of(visits, lambda _: 0, 1)
    assert [example.length for example in profile.sample] == [2] * 40 + [3] * 10
    assert outliers.size == 0
