"""What holds for every method, and the quality of the main ones on public data."""

import gc
import os
import subprocess
import sys
from statistics import fmean

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dask_seqclust.errors import InputError
from dask_seqclust.snippets.cluster import MAX_RESULTS, METHODS, cluster_results, cluster_snippets
from dask_seqclust.snippets.languages import stop_words
from dask_seqclust.snippets.read import read_queries
from dask_seqclust.snippets.results import Settings
from dask_seqclust.snippets.scores import score
from dask_seqclust.snippets.words.tokens import words_in

MAIN_METHODS = ["ssnc-link", "ssnc", "stc"]
HOTELS = ["cheap hotels downtown", "cheap hotel rooms", "fresh pasta recipes", "fresh pasta sauce"]
words = st.sampled_from(["jaguar", "the", "big", "cats", "Cat", "of", "42", "...", "car's", "水果"])
texts = st.lists(st.lists(words | st.text(max_size=4), max_size=9).map(" ".join), max_size=8)


def check_labels(clusters, query):
    labels = [tuple(words_in(cluster.label)) for cluster in clusters]
    assert len(set(labels)) == len(labels)
    for cluster, label in zip(clusters, labels, strict=True):
        assert 1 <= len(cluster.label.split()) <= 5
        assert not set(label) <= set(words_in(query))
        assert not {label[0], label[-1]} & stop_words("english")


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=40)
@given(texts=texts, min_size=st.integers(1, 3))
def test_any_text_gives_sound_clusters(method, texts, min_size):
    clusters = cluster_snippets(texts, "jaguar", method, min_size)
    check_labels(clusters, "jaguar")
    assert [c.score for c in clusters] == sorted((c.score for c in clusters), reverse=True)
    for cluster in clusters:
        assert len(cluster.members) >= min_size
        assert list(cluster.members) == sorted(set(cluster.members) & set(range(len(texts))))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("texts", [[], ["jaguar cars"], ["", " ", None], ["the", "of the"]])
def test_nothing_to_cluster_is_no_error(method, texts):
    assert cluster_snippets(texts, "jaguar", method) == []


@pytest.mark.parametrize("method", MAIN_METHODS)
def test_markup_and_missing_values(method):
    marked = pd.Series([f"<b>{text.replace(' ', '</b>&nbsp;', 1)}" for text in HOTELS] + [None])
    assert cluster_snippets(marked, method=method) == cluster_snippets(HOTELS, method=method) != []


@pytest.mark.parametrize("method", MAIN_METHODS)
def test_the_users_own_words(method):
    def found(texts, **settings):
        return {c.members: c.label for c in cluster_snippets(texts, method=method, **settings)}

    assert found(HOTELS) == {(0, 1): "cheap hotel", (2, 3): "fresh pasta"}
    assert found(HOTELS, stop_words=["Cheap"])[0, 1] == "hotel"
    assert "fresh pasta" not in found(HOTELS, stop_labels=["Fresh Pasta"]).values()
    cities = ["Gotham", "New York City", "pasta"]
    assert found(cities) == {}
    assert list(found(cities, synonyms={"gotham": "new york city"})) == [(0, 1)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "lingo"}, 'unknown method "lingo"; choose one of ssnc-link, ssnc'),
        ({"language": "klingon"}, 'no stemmer or stop words for the language "klingon"'),
        ({"max_clusters": 0}, "max_clusters= is 0; make it 1 or more"),
        ({"granularity": "huge"}, 'unknown granularity "huge"; choose one of coarser, coarse'),
        ({"min_size": 0}, "make it 1 or more"),
        ({"texts": "one text"}, "texts is one string"),
        ({"texts": [{"snippet": "x"}]}, "texts holds a value of type dict"),
        ({"titles": ["one"]}, "1 titles for 4 texts"),
        ({"texts": ["x"] * (MAX_RESULTS + 1)}, "10,001 results are more than the 10,000"),
        ({"texts": ["x" * 2000] * 3001}, "6,002,000 characters are more than the 6,000,000"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        cluster_snippets(**{"texts": HOTELS, **arguments})


@pytest.mark.parametrize("method", METHODS)
def test_the_callers_garbage_collector_is_left_alone(method, monkeypatch):
    monkeypatch.setattr(gc, "disable", lambda: pytest.fail("gc.disable was called"))
    assert cluster_snippets(HOTELS, method=method)


@pytest.mark.parametrize("method", METHODS)
def test_max_clusters_keeps_the_best(method):
    clusters = cluster_snippets(HOTELS, method=method)
    assert len(clusters) > 1
    assert cluster_snippets(HOTELS, method=method, max_clusters=1) == clusters[:1]


@pytest.mark.parametrize("method", MAIN_METHODS)
def test_half_an_emoji_and_a_query_of_two_lines(method):
    cut_short = [f"{text} http://a.org/\ud83d" for text in HOTELS]
    clusters = cluster_snippets(cut_short, "手机\n电池 cheap", method)
    assert {cluster.label for cluster in clusters} <= {"hotel", "cheap hotel", "fresh pasta"}
    assert (2, 3) in [cluster.members for cluster in clusters]


def test_an_escaped_url_is_read_as_a_plain_one():
    texts, urls = ["pasta", "jaguar", "hotel"], ["a.org/?b&amp;c", "d.org/?e&amp;f", "g.org"]
    assert cluster_snippets(texts, urls=urls) == []


def test_every_run_gives_the_same():
    program = """
import random
from dask_seqclust.snippets.cluster import METHODS, cluster_snippets
words = "cheap hotel room fresh pasta sauce wild cat jungle used car dealer".split()
texts = [" ".join(random.Random(seed).sample(words, 4)) for seed in range(60)]
print([cluster_snippets(texts, method=method) for method in METHODS])
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert b"Cluster" in first
    assert first == second


@pytest.mark.parametrize(
    ("method", "data_set", "least_ari", "least_f"),
    [
        ("ssnc-link", "ambient", 0.733, 0.8),
        ("ssnc-link", "semeval2013", 0.398, 0.65),
        ("ssnc-link", "other-text/stackoverflow.csv.gz", 0.75, 0),
        ("ssnc-link", "other-text/german.csv.gz", 0.2, 0),
        ("ssnc-link", "other-text/chinese.csv.gz", 0.28, 0),
        ("ssnc-link", "other-text/turkish.csv.gz", 0.37, 0),
        ("ssnc", "ambient", 0.15, 0),
        ("ssnc", "semeval2013", 0.08, 0),
        # Carrot2's STC, less 0.03
        ("stc", "ambient", 0.39, 0),
        ("stc", "semeval2013", 0.185, 0),
    ],
)
def test_quality_on_public_data(public_data, method, data_set, least_ari, least_f):
    scores = []
    for query in read_queries(public_data / "snippets" / data_set):
        clusters = cluster_results(query.results, query.terms, method, Settings()).clusters
        check_labels(clusters, query.terms)
        scores.append(score([cluster.members for cluster in clusters], query.gold))
    assert fmean(each.ari for each in scores) >= least_ari
    assert fmean(each.f for each in scores) >= least_f
