import json
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest

from dask_seqclust.errors import InputError
from dask_seqclust.samples.sessions import planted_journeys
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.model import steps
from dask_seqclust.sessions.model.prediction import NextPages
from tests.naive import random_sessions


def learn(sessions, labels=None, **options):
    return NextPages.learn(as_sessions(map(list, sessions)), labels, **options)


def best(model, pages, top=1):
    return "".join(page for page, _ in model.predict(list(pages), top))


def test_one_page_back_gives_the_observed_shares():
    found = learn(["ab"] * 750 + ["ac"] * 250, history=1).predict(["a"], top=2)
    assert dict(found) == pytest.approx({"b": 0.75, "c": 0.25}, abs=0.005)


def test_earlier_pages_decide_between_next_pages():
    model = learn(["axyb"] * 20 + ["cxyd"] * 30)
    assert (best(model, "axy"), best(model, "cxy"), best(model, "y")) == ("b", "d", "d")


def test_the_cluster_remembers_what_the_history_has_forgotten():
    sessions = ["awxyzb"] * 20 + ["cwxyzd"] * 30
    assert best(learn(sessions), "awxyz") == "d"
    assert best(learn(sessions, [1] * 20 + [0] * 30), "awxyz") == "b"


def test_steps_do_not_cross_sessions_and_probabilities_add_up():
    model = learn(["ab", "cd", "cd", "e"] * 10)
    assert not model.steps[:, model.steps[0] == steps.FIRST_PAGE + model.pages.index("b")].size
    for prefix in "", "a", "cd", "e?":
        assert sum(dict(model.predict(list(prefix), top=99)).values()) == pytest.approx(1)


def test_unseen_pages_are_passed_over():
    model = learn(["abb", "cbd", "cbd"] * 10)
    assert model.predict(list("a?b?")) == model.predict(list("ab"))
    assert (best(model, ""), best(model, "?")) == ("c", "b")  # the commonest entry, and page


def test_sessions_without_steps():
    assert best(learn(["a", "b", "b"]), "a", top=5) == "ba"
    assert learn([""]).predict(["a"]) == []


def test_following_a_session_never_looks_ahead():
    sessions, labels = planted_journeys(200, 3)
    model, pages = learn(sessions, labels), [*sessions[0], "unseen", *sessions[1]]
    for at, found in enumerate(model.follow(pages)):
        assert dict(found) == pytest.approx(dict(model.predict(pages[:at])))


def test_it_beats_a_markov_chain_on_held_out_sessions():
    sessions, labels = planted_journeys(2300, 6, shared=0.7)
    model, follows = learn(sessions[:2000], labels[:2000]), defaultdict(Counter)
    for pages in sessions[:2000]:
        for page, after in pairwise(pages):
            follows[page][after] += 1
    ours, markov = np.zeros(2), np.zeros(2)
    for pages in sessions[2000:]:
        for (page, after), found in zip(pairwise(pages), [*model.follow(pages)][1:], strict=False):
            for hits, ranked in (ours, found), (markov, follows[page].most_common(3)):
                hits += after == ranked[0][0], after in dict(ranked)
    assert np.all(ours > markov)


def test_the_order_of_the_sessions_changes_nothing():
    sessions, labels = planted_journeys(200, 3)
    assert learn(sessions, labels).to_json() == learn(sessions[::-1], labels[::-1]).to_json()


def test_a_rare_path_is_not_kept():
    model = learn(["abcd"] * 5 + ["wxyz"])
    rare = model.steps[0] >= steps.FIRST_PAGE + model.pages.index("w")
    assert rare.sum() == 3
    assert np.all(model.steps[1 : steps.HISTORY, rare] == steps.FORGOTTEN)


def test_the_table_is_bounded_and_keeps_what_is_common(monkeypatch):
    for name, value in {"MOST_STEPS": 200, "MOST_PAGES": 50, "_MOST_VISITS": 5000}.items():
        monkeypatch.setattr(steps, name, value)
    model = learn(random_sessions(0, 3000, pages=80) + ["axb", "cxd"] * 400)
    assert model.steps.shape[1] <= 200
    assert len(model.pages) == 50
    assert (best(model, "ax"), best(model, "cx")) == ("b", "d")


def test_keys_that_would_overflow_still_sort():
    fields = np.random.default_rng(0).integers(2, size=(5, 100)) * 20_000
    np.testing.assert_equal(steps._rank(fields), np.unique(fields, axis=1, return_inverse=True)[1])


def test_json_round_trip():
    sessions, labels = planted_journeys(200, 3)
    model = learn(sessions, labels)
    again = NextPages.from_json(json.loads(json.dumps(model.to_json())))
    assert again.predict(sessions[0][:3]) == model.predict(sessions[0][:3])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer"),
        ({"version": None}, "damaged"),
        ({"pages": ["a"], "visits": [1]}, "damaged"),
        ({"visits": "many"}, "damaged"),
        ({"steps": {"last": [1]}}, "damaged"),
    ],
)
def test_damaged_counts_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        NextPages.from_json(learn(["abc"]).to_json() | change)


@pytest.mark.parametrize(("pages", "top"), [("abc", 3), (["a"], 0)])
def test_bad_questions_are_refused(pages, top):
    with pytest.raises(InputError):
        learn(["abc"]).predict(pages, top)
