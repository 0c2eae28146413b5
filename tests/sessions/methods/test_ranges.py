import json
from dataclasses import replace

import pytest

from dask_seqclust.errors import InputError
from dask_seqclust.samples.sessions import planted_journeys
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.methods import METHODS
from dask_seqclust.sessions.methods.interface import Request
from dask_seqclust.sessions.methods.ranges import try_range


def asked(lists):
    sessions = as_sessions(lists)
    return Request(sessions, sessions.weights.astype(float), "auto", Measure("lcs"))


@pytest.mark.parametrize("name", METHODS)
def test_each_k_has_the_labels_of_its_own_run_and_the_best_is_kept(name):
    request, method = asked(planted_journeys(200, 3)[0]), METHODS[name]
    fit, tried = try_range(method, request, range(1, 5))
    for k, labels in tried.labels.items():
        assert labels.tolist() == method.fit(replace(request, k=k)).labelling.labels.tolist()
    assert fit.choice.k == tried.k == 3
    assert fit.labelling.labels.tolist() == tried.labels[3].tolist()
    assert tried.table()["k"].to_list() == [1, 2, 3, 4]
    assert json.loads(json.dumps(tried.document(), allow_nan=False))["tried"][0]["asw"] is None
    assert [line.endswith("←") for line in tried.text().splitlines()[1:5]] == [0, 0, 1, 0]


def test_a_range_ends_where_the_sessions_do():
    request = asked(map(list, ["ab", "abc", "xy"]))
    assert list(try_range(METHODS["ward"], request, range(2, 11))[1].labels) == [2, 3]


@pytest.mark.parametrize(
    ("ks", "message"),
    [(range(4, 9), "lower k"), (range(3), "at least 1"), ([], "2-10"), (range(2, 10**9), "2-10")],
)
def test_an_impossible_range_is_refused(ks, message):
    with pytest.raises(InputError, match=message):
        try_range(METHODS["ward"], asked(map(list, ["ab", "abc", "xy"])), ks)
