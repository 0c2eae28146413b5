"""Goals: the funnel, clustering on what comes before it, and who is lost where."""

from random import Random

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from dask_seqclust import InputError, cluster_sessions
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.methods import METHODS
from dask_seqclust.sessions.prepare.funnel import find_funnel
from dask_seqclust.sessions.read.selection import select_where
from tests.shop import FUNNEL, GOAL, RATES, ROUTES, shop_visits, with_columns

VISITS, JOURNEYS = shop_visits(1500)


@pytest.mark.parametrize("method", METHODS)
def test_a_goal_alone_gives_the_journeys_and_their_true_rates(method):
    result = cluster_sessions(VISITS, goal=GOAL, method=method)
    assert result.summary()["funnel"] == FUNNEL
    assert len(result.clusters) == 4
    placed = result.labels >= 0
    assert adjusted_rand_score(JOURNEYS[placed], result.labels[placed]) > 0.97
    converts = np.array([GOAL in visit for visit in VISITS])
    true_rates = sorted(converts[journey == JOURNEYS].mean() for journey in range(4))
    assert sorted(c.goal.rate for c in result.clusters) == pytest.approx(true_rates, abs=0.01)
    assert not {page for cluster in result.clusters for page in cluster.medoid} & {*FUNNEL}


def test_the_funnel_counts_equal_those_of_plain_counting():
    result = cluster_sessions(VISITS, 4, goal=GOAL)
    summary, steps = result.summary(), [*FUNNEL, GOAL]
    groups = [(summary["goal"], VISITS)]
    for cluster in summary["clusters"]:
        members = np.flatnonzero(result.labels == cluster["id"])
        groups.append((cluster["goal"], [VISITS[at] for at in members]))
    for goal, visits in groups:
        for at, step in enumerate(goal["steps"][:-1]):
            here = [visit for visit in visits if steps[at] in visit]
            lost = [visit for visit in here if steps[at + 1] not in visit]
            ended = sum(visit[-1] == steps[at] for visit in lost)
            assert (step["reached"], step["lost"], step["ended"]) == (len(here), len(lost), ended)
            assert step["instead"].get("/help", 0) == len(lost) - ended


def test_sessions_that_begin_in_the_funnel_have_a_row_of_their_own():
    result = cluster_sessions([*VISITS, ["/cart", "/"], [*FUNNEL, GOAL]], 4, goal=GOAL)
    assert result.assignments["reason"].tolist()[-2:] == ["in-funnel"] * 2
    began = result.summary()["goal"]["began_in_funnel"]
    assert (began["reached"], began["sessions"]) == (1, 2)
    assert "Began in the funnel: 2, of which 50.0%" in result.describe()


def test_where_one_journey_alone_converts_it_is_not_taken_for_the_funnel():
    sale, blog = ROUTES[3], ROUTES[0]
    visits = [[*sale, *FUNNEL, GOAL]] * 30 + [[*sale, "/cart"]] * 10 + [sale] * 60 + [blog] * 200
    result = cluster_sessions(visits, 2, goal=GOAL)
    assert result.summary()["funnel"] == FUNNEL
    assert [cluster.goal.rate for cluster in result.clusters] == [0, 0.3]


def test_a_cart_after_varied_landing_pages_is_in_the_funnel():
    visits = [[f"/ad/{at % 5}", *FUNNEL[: 1 + at % 3], *[GOAL] * (at % 3 == 2)] for at in range(90)]
    assert cluster_sessions(visits + ROUTES * 50, 4, goal=GOAL).summary()["funnel"] == FUNNEL


CARD, PAYPAL = ([f"/{way}/{step}" for step in range(3)] for way in ("card", "paypal"))
SIGN_UP = ["/login", "/register", "/verify", "/welcome"]


def through(checkout, browsing=lambda random, route: route):
    """The shop's journeys, with another checkout. A third of those who enter it give up."""
    random, visits = Random(0), []
    for journey in JOURNEYS:
        steps = checkout(random) if random.random() < 1.5 * RATES[journey] else []
        steps = steps and (
            steps[: random.randint(1, len(steps))] if random.random() < 1 / 3 else [*steps, GOAL]
        )
        route = ROUTES[journey]
        visits.append(
            [*(browsing(random, route) if steps or random.random() < 0.2 else route), *steps]
        )
    return visits


@pytest.mark.parametrize(
    ("visits", "funnel"),
    [
        (through(lambda r: ["/cart", *r.choice([CARD, PAYPAL])]), {"/cart"}),
        (
            through(lambda r: ["/cart", *r.choice([SIGN_UP, SIGN_UP, []]), "/pay"]),
            {"/cart", "/pay"},
        ),
        (through(lambda r: ["/cart", *r.choice(ROUTES), "/pay"]), {"/cart", "/pay"}),
        (through(lambda r: r.choice([CARD, PAYPAL])), {*CARD, *PAYPAL}),
        (through(lambda _: ["/cart"], lambda _, route: [*route, "/item"]), {"/item", "/cart"}),
        (through(lambda _: ["/cart"], lambda _, route: [route[0], "/item", *route[1:]]), {"/cart"}),
        (
            through(
                lambda _: ["/cart"], lambda r, way: r.choice([["/item", *way], [*way, "/item"]])
            ),
            {"/cart"},
        ),
    ],
    ids=[
        "branches",
        "sign-up",
        "browsing",
        "two checkouts",
        "item last",
        "item early",
        "item first",
    ],
)
def test_the_funnel_takes_the_whole_checkout_and_none_of_the_journey(visits, funnel):
    assert set(find_funnel(as_sessions(visits), GOAL, lambda _: True)) == funnel


def test_a_journey_that_ends_in_its_own_goal_is_no_funnel():
    assert find_funnel(as_sessions(VISITS), "/newsletter", lambda _: True) == ()


def test_the_funnel_is_that_of_all_sessions_whichever_are_selected():
    assert cluster_sessions(VISITS, 4, goal=GOAL, where="page=/cart").summary()["funnel"] == FUNNEL


def test_every_goal_is_kept_with_its_funnel_and_assign_uses_them():
    goals = ["/checkout/thank-*", "/newsletter"]
    result = cluster_sessions(VISITS, 4, goal=goals, funnel=[["/checkout"], []])
    later = result.model.assign(VISITS)
    for found in (result, later):
        summary = found.summary()
        assert [(g["page"], g["funnel"]) for g in summary["goals"]] == [
            (goals[0], ["/checkout"]),
            (goals[1], []),
        ]
        assert summary["goal"] == summary["goals"][0]
        assert summary["clusters"][0]["goal"] == summary["clusters"][0]["goals"][0]
        assert found.assignments["reached:/newsletter"].tolist() == [goals[1] in v for v in VISITS]
    assert later.labels.tolist() == result.labels.tolist()


def test_an_event_that_is_no_page_view_is_a_goal():
    pages = [[page for page in visit if page != GOAL] for visit in VISITS]
    events = [[{"name": "purchase", "after": len(v) - 1}] * (GOAL in v) for v in VISITS]
    by_event = cluster_sessions(with_columns(pages, events=events), 4, goal="purchase")
    by_page = cluster_sessions(VISITS, 4, goal=GOAL)
    assert by_event.summary()["funnel"] == FUNNEL
    buyers = select_where(by_event.placement.sessions, "page=purchase")
    assert len(buyers) == by_page.goal.overall.reached
    assert [c.goal for c in by_event.clusters] == [c.goal for c in by_page.clusters]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"funnel": ["/cart"]}, "each funnel= belongs to a goal="),
        ({"goal": GOAL, "funnel": ["/carts"]}, "no session has the funnel page '/carts'.*'/cart'"),
    ],
)
def test_a_wrong_funnel_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        cluster_sessions(VISITS, 4, **options)


def test_by_compares_each_values_clusters_and_conversion():
    devices = np.where((JOURNEYS == 3) | (np.arange(1500) % 3 == 0), "phone", "desktop")
    result = cluster_sessions(with_columns(VISITS, device=devices), 4, goal=GOAL, by="Device")
    for value in result.summary()["by"]["Device"]:
        has = devices == value["value"]
        assert value["goals"][0]["rate"] == pytest.approx(
            np.mean([GOAL in VISITS[at] for at in np.flatnonzero(has)])
        )
        first = value["clusters"][0]
        assert first["reached"] == (result.labels[has] == 0).sum()
        assert first["low"] < first["rate"] < first["high"]
    assert result.summary()["discrepancy"]["Device"]["p_value"] == 0.001


def test_where_most_convert_from_their_landing_page_those_are_clustered():
    visits = [["/ad/a", GOAL]] * 10 + [["/ad/a"]] * 30 + [["/ad/b", GOAL]] * 2 + [["/ad/b"]] * 18
    assert [c.goal.rate for c in cluster_sessions(visits, 2, goal=GOAL).clusters] == [0.25, 0.1]
