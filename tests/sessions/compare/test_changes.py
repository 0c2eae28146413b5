"""What `assign` finds to have changed, and what it leaves to chance."""

from random import Random

import pytest

from dask_seqclust import cluster_sessions, read_sessions
from tests.shop import ERROR, GOAL, as_csv, shop_visits


@pytest.fixture(scope="module")
def model():
    return cluster_sessions(shop_visits(3000)[0], 4, goal=GOAL).model


def test_an_outage_names_the_error_page_and_the_fall_in_conversion(model):
    visits, _ = shop_visits(3000, seed=1, failing=0.5)
    result = model.assign(visits)
    changes = result.summary()["changes"]
    assert changes[0] == {
        "kind": "goal",
        "subject": GOAL,
        "before": pytest.approx(0.17, abs=0.02),
        "after": sum(GOAL in visit for visit in visits) / 3000,
    }
    share = sum(ERROR in visit for visit in visits) / 3000
    assert {"kind": "page", "subject": ERROR, "before": 0, "after": share} in changes[:4]
    step = next(c for c in changes[:4] if c["subject"] == f"/checkout/pay > {ERROR}")
    assert step["after"] == pytest.approx(share * 3000 / sum("/checkout/pay" in v for v in visits))
    assert any(change["kind"] == "goal" and "cluster" in change for change in changes)
    assert not any(change["kind"] == "cluster" for change in changes)
    opening = result.describe().split("\n\n")[0]
    assert f"Conversion to {GOAL} fell" in opening
    assert f"{ERROR} is new" in opening


def test_a_large_new_journey_does_not_bury_an_outage(model):
    new = ["/", *(f"/bikes/{at}" for at in range(8))]
    changes = model.assign([*shop_visits(2000, 1, failing=0.5)[0], *[new] * 400]).changes
    assert ERROR in [change.subject for change in changes[:5]]


def test_a_fall_in_a_rare_goal_is_not_drowned_by_many_pages():
    def visits(seed, sales):
        random = Random(seed)
        walks = [[f"/{random.randrange(80)}" for _ in range(5)] for _ in range(2000)]
        return [[*walk, *[GOAL] * (at < sales)] for at, walk in enumerate(walks)]

    model = cluster_sessions(visits(0, 70), 2, goal=GOAL, method="medoids").model
    assert [change.kind for change in model.assign(visits(1, 35)).changes] == ["goal"]


def test_fresh_draws_of_the_same_traffic_seldom_raise_an_alarm(model):
    sizes = [200, 1000, 3000, 600] * 5
    assert (
        sum(bool(model.assign(shop_visits(n, 1 + at)[0]).changes) for at, n in enumerate(sizes))
        <= 1
    )


def test_a_goal_that_nobody_reaches_any_more_is_a_change(model):
    [first, *_] = model.assign(shop_visits(500, 1, failing=1)[0], goal=GOAL).changes
    assert (first.kind, first.after) == ("goal", 0)


@pytest.mark.parametrize("method", [None, "medoids"])
def test_a_new_journey_is_described(method):
    model = cluster_sessions(shop_visits(1000)[0], 4, method=method).model
    new = ["/", "/bikes", "/bikes/gravel", "/bikes/fitting"]
    result = model.assign([*shop_visits(800, 1)[0], *[new] * 200])
    misfits = result.summary()["misfits"]
    assert misfits["share"] == pytest.approx(0.2, abs=0.01)
    assert set(misfits["name_rule"]["pages"]) <= set(new[1:])
    assert "fit no cluster well" in result.describe().split("\n\n")[0]
    if model.method != "medoids":
        assert set(result.labels[800:]) == {-1}
        assert "unplaced" in [change.kind for change in result.changes]


def test_a_new_page_is_named_even_among_rare_pages_that_are_grouped(tmp_path):
    def events(name, seed, failing):
        visits, _ = shop_visits(600, seed, failing)
        visits += [["/", f"/promo-{seed}-{at}"] for at in range(30)]
        return as_csv(tmp_path / name, visits)

    model = cluster_sessions(read_sessions(events("before.csv", 0, 0)), 4, goal=GOAL).model
    assert "/*" in model.pages
    later = read_sessions(events("after.csv", 1, 0.5), rules=model.reading_rules())
    assert ERROR in [change.subject for change in model.assign(later).changes[:4]]


def test_the_warning_of_weak_structure_stays():
    random = Random(0)
    visits = [random.choices("abcdefgh", k=6) for _ in range(150)]
    result = cluster_sessions(visits, 3).model.assign(visits)
    assert result.summary()["weak_structure"]
    assert "Weak structure. In the model's own run" in result.describe()
