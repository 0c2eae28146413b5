import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dask_seqclust.sessions.collection import as_sessions
from tests import naive


@given(st.lists(st.lists(st.text("ab<", max_size=2), max_size=11), max_size=20))
def test_sessions_come_back_and_the_distinct_ones_are_in_canonical_order(lists):
    sessions = as_sessions(lists)
    assert list(sessions) == lists
    assert list(sessions[1::2]) == lists[1::2]
    distinct = [tuple(sessions.journey(row)) for row in range(len(sessions.distinct))]
    assert distinct == sorted(set(map(tuple, lists)), key=lambda pages: (len(pages), pages))
    assert sessions.weights.tolist() == [lists.count(list(pages)) for pages in distinct]


def test_codes_of_several_bytes_sort_as_numbers():
    sessions = as_sessions(naive.random_sessions(0, 400, pages=900, longest=7))
    distinct = [sessions.distinct[row].tolist() for row in range(len(sessions.distinct))]
    assert distinct == sorted(distinct, key=lambda codes: (len(codes), codes))


def test_rows_of_an_array_are_sessions():
    assert list(as_sessions(np.array([[1, 2], [3, 1]]))) == [["1", "2"], ["3", "1"]]


def test_pages_stay_text_in_a_notebook():
    assert "&lt;b&gt; → b" in as_sessions([["<b>", "b"]])._repr_html_()
