"""Names of clusters, and the short texts that they are made of."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dask_seqclust import cluster_sessions
from dask_seqclust.sessions.describe.names import page_labels
from dask_seqclust.sessions.methods import METHODS
from dask_seqclust.sessions.wording import duration, percent, points, shorten
from tests.shop import GOAL, shop_visits


def fits(rule, visit):
    rest = iter(visit)
    found = [page in (rest if rule["kind"] == "path" else visit) for page in rule["pages"]]
    return all(found) if rule["kind"] == "path" else any(found)


def check_claims(visits, result):
    """Returns the share of the clustered sessions that are in clusters with a true name."""
    named = 0
    for cluster in result.summary()["clusters"]:
        if (rule := cluster["name_rule"]) is None:
            assert cluster["name"].startswith("Mixed")
            continue
        fitting = np.array([fits(rule, visit) for visit in visits])
        inside = result.labels == cluster["id"]
        others = fitting[~inside & (result.labels >= 0)]
        assert cluster["name_share"] == pytest.approx(fitting[inside].mean())
        assert cluster["name_share"] >= max(0.5, others.sum() / max(len(others), 1) + 0.2 - 1e-9)
        assert 1 <= len(rule["pages"]) <= 4
        named += cluster["size"]
    return named / (result.labels >= 0).sum()


@pytest.mark.parametrize(
    ("page", "label"),
    [
        ("/", "Home"),
        ("/index.html", "Home"),
        ("/checkout/thank-you", "Thank you"),
        ("/products/:id", "Products item"),
        ("/history/apollo/index.html", "Apollo"),
        ("/blog/2024/05/", "Blog 2024 05"),
        ("/index.php?page=cart", "Cart"),
        ("/#/cart", "Cart"),
        ("/caf%C3%A9", "Café"),
        ("%C3%89douard_Manet", "Édouard Manet"),
        ("add_to_cart", "Add to cart"),
        ("007", "007"),
        ("/blog/how-to-pitch-a-tent-in-the-pouring-rain.html", "How to pitch a tent in the…"),
    ],
)
def test_a_page_is_named_in_plain_words(page, label):
    assert page_labels([page]) == {page: label}


def test_pages_that_end_alike_keep_more_of_their_paths():
    labels = page_labels(["/shop/search", "/help/search", "/about"])
    assert list(labels.values()) == ["About", "Help search", "Shop search"]


def test_order_alone_can_name_clusters():
    visits = [["/", "/cart", "/pay"]] * 20 + [["/pay", "/cart", "/"]] * 10
    result = cluster_sessions(visits, 2, method="medoids")
    assert result.model.names == ("Home → Cart → Pay", "Pay → Cart → Home")


def test_a_varied_cluster_is_named_by_a_list_of_pages():
    visits = [["/", page] for page in ("/news", "/sport", "/weather")] * 10 + [
        ["/", "/a", "/b"]
    ] * 9
    result = cluster_sessions(visits, 2, method="medoids")
    assert result.model.names[0] == "Visits to News, Sport or Weather"


def test_where_no_rule_holds_the_name_says_so():
    visits = [["/", f"/{at}"] for at in range(30)] + [["/", "/a", "/b"]] * 9
    cluster = cluster_sessions(visits, 2, method="medoids").summary()["clusters"][0]
    assert (cluster["name_rule"], cluster["name_share"]) == (None, None)
    assert cluster["name"].startswith("Mixed")


@pytest.mark.parametrize("method", METHODS)
def test_names_are_true_of_whole_sessions_by_every_method(method):
    visits, _ = shop_visits(500)
    assert check_claims(visits, cluster_sessions(visits, 4, goal=GOAL, method=method)) == 1


@settings(max_examples=25)
@given(st.lists(st.lists(st.text("aA/_\n", max_size=2), min_size=1, max_size=8), min_size=1))
def test_names_are_true_distinct_printable_and_never_blank(visits):
    k = min(3, len(set(map(tuple, visits))))
    result = cluster_sessions(visits, k, keep_single_page=True)
    check_claims(visits, result)
    assert len(set(result.model.names)) == k
    assert all(name.strip() and name.isprintable() for name in result.model.names)


def test_figures_as_text():
    shares = [0, 0.0001, 0.256, 0.9999, 1]
    assert list(map(percent, shares)) == ["0.0%", "<0.1%", "25.6%", ">99.9%", "100.0%"]
    assert list(map(points, [-0.0001, 0.0512, -0.2])) == ["0.0", "+5.1", "-20.0"]
    assert list(map(duration, [0, 45, 150, 1500, 7200])) == [
        "0 s",
        "45 s",
        "2.5 min",
        "25 min",
        "2 h",
    ]
    assert shorten("/a/very/long/path\x1b", 9) == "/a/v…ath "
