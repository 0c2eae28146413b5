"""Names of clusters, and the short texts that they are made of."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dask_seqclust.sessions.describe.names import name_clusters, page_labels
from dask_seqclust.sessions.describe.profiles import Trait
from dask_seqclust.sessions.wording import duration, percent, points, shorten


def names(*medoids, rare=()):
    traits = [
        [Trait((page,), 0.05 if page in rare else 0.9, 0.1) for page in dict.fromkeys(medoid)]
        for medoid in medoids
    ]
    return name_clusters(medoids, traits)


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


def test_a_name_follows_the_journey():
    assert names(["/", "/cart", "/cart", "/pay"], ["/pay", "/cart", "/"]) == [
        "Home → Cart → Pay",
        "Pay → Cart → Home",
    ]


def test_a_long_journey_is_named_from_its_start_to_its_end():
    (name,) = names(["/sale", "/e", "/d", "/c", "/b", "/a", "/paid"])
    assert name.startswith("Sale → ")
    assert name.endswith(" → Paid")
    assert name.count("→") == 3


def test_pages_that_few_members_visit_stay_out_of_the_name():
    found = names(["x", "hub", "y"], ["top", "x"], ["y", "end"], rare={"x", "y"})
    assert found == ["Via Hub", "From Top", "To End"]


def test_journeys_that_differ_only_in_repeats_are_told_apart():
    assert names(["a", "b"], ["a", "a", "b"], ["a", "b", "b"]) == [
        "A → B (2 pages)",
        "A ×2 → B",
        "A → B ×2",
    ]


@given(st.lists(st.lists(st.text("aA/_ \n", max_size=3), min_size=1, max_size=12), min_size=1))
def test_names_are_distinct_printable_and_never_blank(medoids):
    found = names(*medoids)
    assert len(set(found)) == len(medoids)
    assert all(name.strip() and name.isprintable() for name in found)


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
