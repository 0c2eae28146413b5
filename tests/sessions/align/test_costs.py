"""The measures with costs, against their definitions and against TraMineR's values."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dask_seqclust as sc
from dask_seqclust.sessions.align import matching
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.align.metrics import priced
from dask_seqclust.sessions.cluster.medoids.prototypes import Prototypes
from dask_seqclust.sessions.collection import as_sessions
from tests import naive

TABLE = pd.DataFrame([[0, 0.3, 5], [0.3, 0, 1.25], [5, 1.25, 0]], [*"abc"], [*"abc"])


def square(sessions, metric, **options):
    coded = as_sessions(sessions)
    measure = Measure(metric, **options).learn(coded)
    rows = coded.distinct.take(coded.rows)
    found = measure.distances(rows, rows)
    np.testing.assert_array_equal(found[:3], measure.distances(rows.slice(0, 3), rows))
    return found


def assert_follows(found, sessions, oracle, *arguments):
    expected = [[oracle(a, b, *arguments) for b in sessions] for a in sessions[:8]]
    np.testing.assert_allclose(found[:8], expected, rtol=1e-4, atol=1e-9)
    np.testing.assert_array_equal(found, found.T)


amounts = st.sampled_from([0.001, 0.1, 0.5, 1, 2, 3, 1e4]) | st.floats(0.01, 9)
some = st.lists(st.lists(st.sampled_from("abcc"), max_size=9), min_size=3, max_size=5)


@settings(max_examples=120)
@given(some, st.tuples(amounts, amounts, amounts | st.just(0)), amounts, amounts | st.just(0))
def test_any_costs_agree_with_the_definitions(sessions, prices, indel, spell_cost):
    x, y, z = prices
    table = pd.DataFrame([[0, x, y], [x, 0, z], [y, z, 0]], [*"abc"], [*"abc"])

    def cost(first, second):
        return table.at[first, second]

    found = square(sessions, "om", costs=table, indel=indel)
    assert_follows(found, sessions, naive.optimal_matching, cost, indel)
    spells = {"costs": table, "indel": indel, "spell_cost": spell_cost}
    found = square(sessions, "om-spells", **spells)
    assert_follows(found, sessions, naive.spell_matching, cost, indel, spell_cost)
    explained = Measure("om-spells", **spells).explain(*sessions[:2])
    assert explained.distance == pytest.approx(found[0, 1])
    cut = [session[: min(map(len, sessions))] for session in sessions]
    assert_follows(square(cut, "hamming", costs=table), cut, naive.hamming, cost)


@pytest.mark.parametrize("cramped", [False, True])
@pytest.mark.parametrize("pages", [3, 40])
def test_learned_costs_over_several_vectors_of_lanes(pages, cramped, monkeypatch):
    if cramped:
        monkeypatch.setattr(matching, "CACHE_BYTES", 2000)
        monkeypatch.setattr(matching, "_KEPT_BYTES", 2000)
        monkeypatch.setattr(priced, "_USUAL_TABLE", 1000)
    sessions = naive.random_sessions(0, 70, pages, shortest=0)
    cost = naive.transition_costs(sessions, [1] * 70)
    for metric, oracle in ("om", naive.optimal_matching), ("om-spells", naive.spell_matching):
        assert_follows(square(sessions, metric, costs="transitions"), sessions, oracle, cost)
        assert_follows(square(sessions, metric), sessions, oracle, lambda *_: 2)
    level = naive.random_sessions(1, 40, pages, longest=5, shortest=5)
    assert_follows(square(level, "hamming"), level, naive.hamming, lambda *_: 1)
    assert_follows(square(level, "dynamic-hamming"), level, naive.dynamic_hamming, level, [1] * 40)


@pytest.mark.parametrize("length", [500, 700, 1100])
def test_sums_that_outgrow_32_bits(length):
    a, b = ["a"] * length, ["a"] * (length - 2) + ["b", "b"]
    found = square([a, b, a], "om", costs=TABLE / 7)
    np.testing.assert_allclose(found[0], [0, 0.6 / 7, 0], rtol=1e-4)


def test_weights_count_in_learned_costs():
    sessions = [[*"aab"], [*"abc"], [*"cca"], [*"bbb"]]
    weights = [0.5, 3, 1, 0]
    fitted = sc.SessionKMedoids(1, metric="om", costs="transitions")
    found = fitted.fit_transform(sessions, sample_weight=weights)[:, 0]
    cost = naive.transition_costs(sessions, weights)
    expected = [naive.optimal_matching(s, fitted.medoids_[0], cost) for s in sessions]
    np.testing.assert_allclose(found, expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("a", "b", "cost"),
    [
        ("/tents/a", "/tents/b", 1),
        ("/tents", "/tents/b", 1),
        ("/tents/x/a", "/tents/x/b", 0.5),
        ("/tents/a", "/stoves/a", 2),
        ("/tents", "/tentsale", 2),
        ("/", "/tents", 2),
        ("https://a.test/x", "https://b.test/x", 2),
    ],
)
def test_pages_are_near_by_their_paths(a, b, cost):
    assert sc.distance([a, "/cart"], [b, "/cart"], "om", costs="urls") == cost


@pytest.mark.parametrize(
    "options",
    [
        {"name": "om", "costs": "transitions", "indel": np.float32(1.5)},
        {"name": "om-spells", "costs": "urls", "spell_cost": 0.25},
        {"name": "hamming", "costs": "transitions"},
        {"name": "dynamic-hamming"},
        {"name": "sabdm", "gap": -2},
    ],
)
def test_a_stored_measure_serves_sessions_with_other_codes(options):
    known = [[f"/{page % 2}/{page}" for page in s] for s in naive.random_sessions(0, 30, 5, 4, 4)]
    learned = Measure(**options).learn(as_sessions(known))
    restored = Measure.from_json(json.loads(json.dumps(learned.to_json())))
    assert restored.to_json() == learned.to_json()
    medoids = Prototypes(tuple(map(tuple, known[:3])), (0, 1, 2), restored)
    new = as_sessions([known[5], ["/", "/!", "/!", "/unseen"]])
    found = medoids.distances(new)[new.rows]
    np.testing.assert_array_equal(found[0], square(known, options.pop("name"), **options)[5, :3])
    farthest = {"om": 8, "hamming": 8, "dynamic-hamming": 16, "sabdm": 1}.get(restored.name)
    assert farthest is None or found[1].tolist() == [farthest] * 3
    assert medoids.assign(new).distances[new.rows] == pytest.approx(found.min(axis=1))


@pytest.mark.parametrize(
    "damage",
    [{"indel": "one"}, {"indel": -1}, {"learned": None}, {"name": "cosine"}, {"costs": 3}],
)
def test_a_damaged_measure_is_refused(damage):
    stored = Measure("om", costs=TABLE).to_json()
    assert Measure.from_json(stored).costs == "table"
    with pytest.raises(sc.InputError):
        Measure.from_json(stored | damage)


@pytest.mark.parametrize(
    "text",
    [
        '"","a","b","c"\n"a",0,0.3,5\n"b",0.3,0,1.25\n"c",5,1.25,0\n',
        "state;a;b;c\r\nc;5;1,25;0\r\na;0;0,3;5\r\nb;0,3;0;1,25\r\n",
        "a\tb\tc\n0\t.3\t5\n.3\t0\t1.25\n5\t1.25\t0\n\n",
        '"a->" "b->" "c->"\n"a->" 0 0.3 5\n"b->" 0.3 0 1.25\n"c->" 5 1.25 0\n',
    ],
)
def test_a_table_of_costs_in_a_file(text, tmp_path):
    (tmp_path / "costs.csv").write_text(text)
    assert square([["a"], ["b"], ["c"]], "hamming", costs=tmp_path / "costs.csv") == pytest.approx(
        TABLE.to_numpy()
    )


@pytest.mark.parametrize(
    "frame",
    [TABLE[::-1], TABLE.reset_index(), TABLE.reset_index(drop=True), pl.from_pandas(TABLE)],
)
def test_a_table_of_costs_in_a_frame(frame):
    assert sc.distance([*"ab"], [*"bc"], "hamming", costs=frame) == 1.55


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"costs": TABLE.replace(0.3, -1)}, 'from "a" to "b" is "-1.0".*negative'),
        ({"costs": TABLE.replace(1.25, np.nan)}, 'from "b" to "c" is "nan".*number'),
        ({"costs": TABLE.replace(0, 1)}, 'from "a" to "a".*itself'),
        ({"costs": TABLE * [1, 1, 2]}, 'from "a" to "c".*symmetric'),
        ({"costs": TABLE.iloc[:2, :2]}, 'lack the state "c"'),
        ({"costs": TABLE.rename({"b": "x"})}, 'state "b" needs one row'),
        ({"costs": TABLE.iloc[:2]}, "square"),
        ({"costs": TABLE.to_numpy()}, "names"),
        ({"costs": "transition"}, "constant, transitions, urls or a file"),
        ({"indel": 0}, "indel= must be a number above 0"),
        ({"metric": "om-spells", "spell_cost": float("nan")}, "spell_cost= must be"),
        ({"metric": "hamming", "indel": 2}, "hamming takes no indel=.* om or om-spells"),
        ({"metric": "sabdm", "costs": TABLE}, "sabdm takes no costs="),
        ({"metric": "hamming"}, "row 2 has length 2, not 3"),
        ({"metric": "dynamic-hamming"}, "row 2 has length 2, not 3"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(sc.InputError, match=message):
        sc.pairwise_distances([[*"abc"], [*"ab"], [*"cab"]], **{"metric": "om"} | options)


def test_new_sequences_must_be_as_long_as_the_medoids():
    fitted = sc.SessionKMedoids(1, metric="hamming").fit([[*"abc"]])
    with pytest.raises(sc.InputError, match="row 1 has length 2, not 3"):
        fitted.predict([[*"ab"], [*"ba"]])


def test_a_store_tells_costs_and_states_apart(tmp_path):
    for sessions in ([["a"], ["b"]], [["b"], ["c"]]):
        for options in ({"costs": TABLE}, {"costs": TABLE / 2}, {"costs": TABLE, "indel": 0.1}):
            stored = sc.pairwise_distances(sessions, "om", store=str(tmp_path), **options)
            assert stored.compute()[0, 1] == np.float32(sc.distance(*sessions, "om", **options))


@pytest.mark.parametrize(("name", "states"), [("mvad", slice(14, 86)), ("biofam", slice(9, 25))])
def test_traminers_distances(public_data, name, states):
    sequences = pd.read_csv(public_data / f"states/{name}.csv.gz").iloc[:, states].values.tolist()
    theirs = pd.read_csv(public_data / "states/traminer-distances.csv.gz").query("data == @name")
    for measure, rows in theirs.groupby("measure"):
        costs = measure.removeprefix("om-")
        options = {"costs": costs} if costs in ("constant", "transitions") else {}
        ours = sc.pairwise_distances(sequences, "om" if options else measure, **options).compute()
        np.testing.assert_allclose(ours[rows["first"], rows["second"]], rows["distance"], rtol=1e-5)
