"""What `assign` finds to have changed, and what it leaves to chance."""

from random import Random

import pytest

from dask_seqclust import cluster_sessions, read_sessions
from tests.shop import ERROR, GOAL, as_csv, shop_visits, with_columns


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


def test_a_long_tail_of_pages_raises_no_alarm(tmp_path):
    def events(seed):
        random, (visits, _) = Random(seed), shop_visits(1500, seed)
        items = random.choices(range(3000), [1 / rank for rank in range(1, 3001)], k=1500)
        visits = [
            [*visit, f"/item/thing-{item}-x"] for visit, item in zip(visits, items, strict=True)
        ]
        return as_csv(tmp_path / f"{seed}.csv", visits)

    model = cluster_sessions(read_sessions(events(0)), 4).model
    assert "/item/*" in model.pages
    assert not model.assign(read_sessions(events(1), rules=model.reading_rules())).changes


def test_visitors_who_come_back_raise_no_alarm():
    def sessions(seed):
        random, (visits, _) = Random(seed), shop_visits(600, seed)
        visitors = [at for at in range(600) for _ in range(min(int(random.paretovariate(1.1)), 50))]
        return with_columns([visits[at] for at in visitors], visitor=visitors)

    model = cluster_sessions(sessions(0), 4, goal=GOAL).model
    assert sum(bool(model.assign(sessions(seed)).changes) for seed in range(1, 11)) == 0


def test_an_error_page_with_an_id_in_it_is_named(model):
    visits, _ = shop_visits(1000, 1, failing=0.5)
    visits = [[f"{p}/{at}" if p == ERROR else p for p in visit] for at, visit in enumerate(visits)]
    changes = model.assign(with_columns(visits, visitor=range(1000))).changes
    assert f"{ERROR}/:private" in [change.subject for change in changes[:3]]


def test_counts_in_a_weight_column_are_evidence():
    def counted(*counts):
        return with_columns([["/", "/a", GOAL], ["/", "/a"], ["/b", "/c"]], n=counts)

    model = cluster_sessions(counted(200, 400, 400), 2, goal=GOAL, weight_column="n").model
    assert model.assign(counted(100, 500, 400)).changes[0][:4] == ("goal", GOAL, 0.2, 0.1)
    assert not model.assign(counted(19, 41, 40)).changes


def test_a_selection_is_not_compared_with_the_whole(model):
    result = model.assign(shop_visits(1000)[0], where="entry=/sale")
    assert not result.changes
    assert result.describe().startswith("No changes were sought")
