"""The kernels against Python's own dicts and sets."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from dask_seqclust.snippets.words.numbering import ABSENT, WordList, holders, numbered
from dask_seqclust.snippets.words.tokens import split


@settings(deadline=None)
@given(st.lists(st.integers(-3, 9) | st.integers(-(2**63), 2**63 - 1)))
def test_numbers_and_their_holders(values):
    numbers, firsts = numbered(np.array(values, np.int64))
    distinct = list(dict.fromkeys(value for value in values if value != ABSENT))
    assert [values[at] for at in firsts] == distinct
    assert numbers.tolist() == [ABSENT if x == ABSENT else distinct.index(x) for x in values]
    owners = np.arange(len(values)) // 3
    expected = [0 if x == ABSENT else len(set(owners[numbers == x])) for x in numbers]
    assert holders(numbers, owners).tolist() == expected


def test_a_word_list_finds_its_lines():
    spans = split(["Käse and BROT, brote"]).spans
    assert spans.strings() == ["käse", "and", "brot", ",", "brote", "\0"]
    assert WordList.of(["brot", "käse"]).find(spans).tolist() == [1, ABSENT, 0, *[ABSENT] * 3]
