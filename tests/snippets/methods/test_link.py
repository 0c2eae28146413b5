"""`ssnc-link`: its clusters, its labels, and what they must not depend on."""

import random

import pytest

from dask_seqclust.snippets.cluster import cluster_snippets
from dask_seqclust.snippets.results import GRANULARITIES

JAGUAR = [
    "Jaguar cars for sale near you",
    "New Jaguar XF luxury car review",
    "Used Jaguar car dealers",
    "Jaguar automobile parts and engine repair",
    "The jaguar is a big cat of the rainforest",
    "Jaguar habitat: the big cat lives in the Amazon rainforest",
    "Jaguars hunt prey like other wild cats",
    "Jacksonville Jaguars NFL football team",
    "Jaguars football schedule and NFL tickets",
]
TOPICS = [(0, 1, 2, 3), (4, 5, 6), (7, 8)]


def members(texts, query="jaguar", **settings):
    return [cluster.members for cluster in cluster_snippets(texts, query, **settings)]


def labels(texts, query="jaguar", **settings):
    return [cluster.label for cluster in cluster_snippets(texts, query, **settings)]


def test_a_cluster_for_each_topic_the_largest_first():
    assert members(JAGUAR) == TOPICS
    assert labels(JAGUAR) == ["Jaguar car", "big cat", "NFL"]
    assert members(JAGUAR, min_size=3) == TOPICS[:2]


def test_a_query_that_is_not_given_and_a_sites_name_do_not_join_topics():
    assert members(JAGUAR, query="") == TOPICS
    assert members(JAGUAR, titles=["Daily Planet"] * len(JAGUAR)) == TOPICS


def test_a_finer_granularity_gives_smaller_clusters():
    shuffler, words = random.Random(0), " ".join(JAGUAR).split()
    texts = [" ".join(shuffler.sample(words, 4)) for _ in range(80)]
    counts = [len(members(texts, granularity=name)) for name in GRANULARITIES]
    assert counts == sorted(set(counts))


def test_more_results_than_are_linked():
    shuffler = random.Random(0)
    topics = ["pasta sauce recipe basil", "diesel engine truck gearbox", "opera tenor aria stage"]
    texts = [f"{' '.join(shuffler.sample(topics[at % 3].split(), 3))} x{at}" for at in range(900)]
    expected = [tuple(range(first, 900, 3)) for first in range(3)]
    assert sorted(members([*texts, "wild cat cubs", "wild cat habitat"])) == [*expected, (900, 901)]


def test_two_results():
    assert members(["Jaguar cars for sale", "Used Jaguar cars"]) == [(0, 1)]
    assert members(["Jaguar cars for sale", "The jaguar is a wild cat"]) == []


def test_related_words_link_results_that_share_none():
    texts = ["opera soprano aria", "tenor orchestra concert", "diesel truck", "pickup van engine"]
    assert sorted(members(texts)) == [(0, 1), (2, 3)]


def test_a_url_places_a_result_whose_text_says_nothing():
    urls = [""] * len(JAGUAR) + ["https://example.com/nfl/football-team"]
    assert members([*JAGUAR, "Jaguars"], urls=urls)[1:].count((7, 8, 9)) == 1


def test_copies_follow_their_original_and_change_nothing_else():
    copies = tuple(range(9, 59))
    assert members(JAGUAR + [JAGUAR[7]] * 50) == [(7, 8, *copies), *TOPICS[:2]]
    assert members([JAGUAR[0]] * 3) == [(0, 1, 2)]


def test_near_copies_are_one_cluster():
    assert members([f"Jaguar cars for sale, lot {at}" for at in range(30)]) == [tuple(range(30))]


def test_empty_results_are_in_no_cluster():
    assert members([*JAGUAR, "", "", "the", "jaguar"], min_size=1) == TOPICS


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_results_does_not_matter(seed):
    shuffler = random.Random(seed)
    # Random words make for many near ties.
    words = " ".join(JAGUAR).split()
    texts = [" ".join(shuffler.sample(words, 4)) for _ in range(60)] * 2
    order = shuffler.sample(range(len(texts)), len(texts))
    shuffled = cluster_snippets([texts[at] for at in order], "jaguar")
    assert len(shuffled) > 3
    assert [(c.label, tuple(sorted(order[at] for at in c.members)), c.score) for c in shuffled] == [
        (c.label, c.members, c.score) for c in cluster_snippets(texts, "jaguar")
    ]


def test_a_label_is_a_whole_name_with_its_stop_words():
    texts = [
        "The Battle of the Coral Sea was fought by carriers",
        "Carriers at the Battle of the Coral Sea",
        "Stay at the Coral Sea Resort",
        "Coral Sea Resort's rooms",
    ]
    assert sorted(labels(texts, "coral sea")) == ["Battle of the Coral Sea", "Coral Sea Resort"]


def test_a_stop_label_changes_the_label_and_keeps_the_cluster():
    settings = {"stop_labels": ["BIG CATS", "nfl"]}
    assert members(JAGUAR, **settings) == TOPICS
    assert labels(JAGUAR, **settings)[1:] == ["cat", "football"]


@pytest.mark.parametrize(
    ("language", "query", "texts", "expected"),
    [
        (
            "german",
            "",
            ["Die Häuser am See", "Ein Haus kaufen", "Die Katzen am Dach", "Eine Katze jagt"],
            {"Haus", "Katze"},
        ),
        (
            "fr",
            "avocat",
            ["L'avocat est un fruit", "Le fruit de l'avocat", "Droit d'avocat", "Avocat, Droit"],
            {"fruit", "Droit"},
        ),
        (
            "hindi",
            "",
            ["भारतीय क्रिकेट टीम", "क्रिकेट टीम का कप्तान", "हिन्दी संगीत के सुर", "नया हिन्दी संगीत"],
            {"क्रिकेट टीम", "हिन्दी संगीत"},
        ),
        (
            "chinese",
            "苹果",
            [
                "苹果公司发布新款手机",
                "苹果公司的手机销量",
                "苹果是营养丰富的水果",
                "营养丰富的水果很甜",
            ],
            {"苹果公司", "营养丰富的水果"},
        ),
    ],
)
@pytest.mark.parametrize("named", [True, False])
def test_other_languages(language, query, texts, expected, named):
    settings = {"language": language} if named else {}
    assert sorted(members(texts, query, **settings)) == [(0, 1), (2, 3)]
    assert set(labels(texts, query, **settings)) == expected
