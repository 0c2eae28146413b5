from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.align.metrics.local import BORDERS
from dask_seqclust.sessions.ragged import Ragged
from tests import naive

sessions = st.lists(st.integers(0, 4), max_size=12)
measures = st.sampled_from([*map(Measure, naive.COUNTING)]) | st.builds(
    Measure,
    match=st.sampled_from([0.5, 1, 2, 3]),
    mismatch=st.integers(-3, 0),
    gap=st.integers(-3, 0),
    border=st.sampled_from(BORDERS),
)


@settings(max_examples=400)
@given(sessions, sessions, measures)
def test_it_agrees_with_the_kernel_and_shows_every_page_in_order(a, b, measure):
    found, pair = measure.explain(a, b), [Ragged.from_lengths(x, [len(x)]) for x in (a, b)]
    assert found.distance == pytest.approx(measure.distances(*pair)[0, 0])
    for side in zip(*chain(*found.alignments), strict=True):
        positions = [at for at in side if at is not None]
        assert positions == sorted(set(positions))
    lines = found.describe(width=30).splitlines()
    for name, pages in ("A ", a), ("B ", b):
        shown = "".join(line for line in lines if line.startswith(name))
        assert [int(letter) for letter in shown if letter.isdigit()] == pages


def test_equally_good_alignments_are_chained():
    found = Measure().explain([*"axxxb"], [*"ayyyb"])
    assert found.alignments == [[(0, 0)], [(4, 4)]]
    assert "2 equally good local alignments" in found.describe()


def test_a_match_lost_to_the_border_is_explained():
    assert "border" in Measure().explain([*"abcd"], [*"dx"]).describe()


def test_sessions_too_long_to_show_are_refused():
    with pytest.raises(InputError, match="too long to show"):
        Measure().explain(["a"] * 2000, ["a"] * 2000)
