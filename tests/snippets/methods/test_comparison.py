import pytest

from dask_seqclust import cluster_snippets
from dask_seqclust.snippets.cluster import cluster_results
from dask_seqclust.snippets.results import Result, Settings

METHODS = ["stc-gssn", "sstc", "msrc", "cfwms"]


def members(texts, method):
    return [cluster.members for cluster in cluster_snippets(texts, method=method)]


@pytest.mark.parametrize("method", METHODS)
def test_shared_phrases_become_clusters(method):
    texts = ["solar panel", "cheap solar panel", "pasta recipe", "solar panel", "pasta recipe"]
    found = {one.label: one.members for one in cluster_snippets(texts, method=method)}
    assert found == {"solar panel": (0, 1, 3), "pasta recipe": (2, 4)}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("texts", [[], ["one result"], ["", "the"]])
def test_too_little_text_gives_no_clusters(method, texts):
    assert members(texts, method) == []


@pytest.mark.parametrize("method", METHODS)
def test_all_but_msrc_know_synonyms(method):
    expected = [] if method == "msrc" else [(0, 1)]
    assert members(["doctor automobile", "physician car"], method) == expected


@pytest.mark.parametrize("method", METHODS)
def test_only_cfwms_knows_hypernyms(method):
    expected = [(0, 1)] if method == "cfwms" else []
    assert members(["poodle sedan", "dog car"], method) == expected


def test_msrc_cuts_long_phrases_at_three_words():
    [cluster] = cluster_snippets(["red brick garden wall"] * 2, method="msrc")
    assert cluster.label == "red brick garden"


def test_sizes_count_each_methods_structure():
    results = [Result("red brick garden wall"), Result("red brick")]
    sizes = [cluster_results(results, "", method, Settings()).nodes for method in METHODS]
    assert sizes == [4 + 3 + 2 + 1, 4 + 3 + 2 + 1, 4 + 3 + 2, 2 + 1]
