import pytest

from dask_seqclust.snippets.cluster import cluster_snippets
from dask_seqclust.snippets.results import Result, Settings
from dask_seqclust.snippets.words.boilerplate import boilerplate
from dask_seqclust.snippets.words.meanings import meaning_key
from dask_seqclust.snippets.words.text import clean

OWN = [
    "Big cats hunt deer",
    "Luxury cars need oil",
    "Big cats raise cubs",
    "Luxury cars lose value",
]
FOOTER = "Subscribe to our morning newsletter for local puzzles"


def found(results):
    words = clean(results, "", Settings(), meaning_key, whole=True)
    return {words.spelling(at) for at in boilerplate(words, results).nonzero()[0]}


@pytest.mark.parametrize(
    ("urls", "is_footer"),
    [
        (["https://a.org/1", "https://a.org/2"], True),
        (["https://a.org/1", "https://b.org/2", "https://c.org/3"], False),
        (["", "", ""], True),
        (["", ""], False),
    ],
)
def test_a_passage_that_a_site_repeats(urls, is_footer):
    results = [Result(f"{own}. {FOOTER}", url=url) for own, url in zip(OWN, urls, strict=False)]
    footer = {"Subscribe", "morning", "newsletter", "local", "puzzles"}
    assert found(results) == (footer if is_footer else set())


def test_copies_of_a_whole_snippet_are_no_footer():
    assert found([Result(FOOTER, title) for title in OWN]) == set()


@pytest.mark.parametrize("separator", [" - ", " | ", " — ", " · "])
def test_a_sites_name_after_its_titles(separator):
    assert found([Result("", f"{own}{separator}Daily Planet") for own in OWN]) == {
        "Daily",
        "Planet",
    }


def test_a_chinese_sites_name():
    assert found([Result("", f"{own}_新闻网站") for own in ("手机电池", "果园丰收")]) == {
        "新闻",
        "网站",
    }


def test_a_topic_after_a_dash_is_no_sites_name():
    titles = [
        "Lyrics - Judas Priest",
        "Tour - Judas Priest",
        "Judas Priest live",
        "Judas Priest CD",
    ]
    assert found([Result("", title) for title in titles]) == set()


@pytest.mark.parametrize("method", ["ssnc-link", "stc"])
def test_topics_cut_across_sites(method):
    sites = ["Daily Planet Online Edition"] * 4 + ["Harbour Gazette Weekend Post"] * 4
    titles = [f"Jaguar {at} | {site}" for at, site in enumerate(sites)]
    clusters = cluster_snippets(OWN * 2, "jaguar", method, titles=titles)
    assert {cluster.members for cluster in clusters[:2]} == {(0, 2, 4, 6), (1, 3, 5, 7)}
