import numpy as np
import pytest

from dask_seqclust.sessions.align import pairs
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.align.sabdm import LocalScores
from dask_seqclust.sessions.align.sparse import batches
from tests import naive
from tests.sessions.align.test_measures import ragged


@pytest.fixture
def pending(monkeypatch):
    """For each job, the groups of pairs that were left to the kernel of every cell."""
    left, settle = [], pairs.settle_sparse

    def watched(job, output, *rest):
        settle(job, output, *rest)
        left.append(int(output.pending.sum()))

    monkeypatch.setattr(batches, "LEAST_VISITS", 0)
    monkeypatch.setattr(pairs, "settle_sparse", watched)
    return left


def visits(seed, count, shortest, longest, pages=2000):
    """Sessions over pages of Zipf's popularity, a few of which share a stretch."""
    rng, popularity = np.random.default_rng(seed), 1 / np.arange(2, pages + 2)
    lengths = np.sort(rng.integers(shortest, longest + 1, count))
    drawn = [rng.choice(pages, n, p=popularity / popularity.sum()).tolist() for n in lengths]
    for session in drawn[::7]:
        at = rng.integers(len(session) + 1)
        stretch = [page for page in range(100, 112) if rng.random() < 0.7][: len(session) - at]
        session[at : at + len(stretch)] = stretch
    return drawn


@pytest.mark.parametrize("border", ["paper", "free"])
@pytest.mark.parametrize("match", [1, 2, 3, 9])
def test_counts_by_matches_equal_the_oracle(match, border, pending):
    rows, lanes = visits(1, 11, 31, 60), visits(2, 70, 20, 30)
    scores = {"match": match, "border": border}
    expected = [[naive.sabdm_count_by_recurrence(a, b, **scores) for b in lanes] for a in rows]
    assert Measure(**scores).counts(ragged(rows), ragged(lanes)).tolist() == expected
    assert pending == [0]


@pytest.mark.parametrize("border", [0, 1])
@pytest.mark.parametrize(
    ("count", "longest", "pages", "match"),
    [
        (1100, 8, 3000, 2),
        (1100, 60, 3000, 2),
        (600, 40, 60, 2),
        (300, 300, 9000, 2),
        (300, 40, 900, 127),
    ],
)
def test_both_kernels_agree(count, longest, pages, match, border):
    """Doubled scores give the same counts, but only by filling every cell."""
    sessions = ragged(visits(count, count, 0, longest, pages))
    by_matches, by_cells = (
        pairs.aligned_counts(
            sessions, sessions, LocalScores(match * unit, unit, unit, border * unit)
        )
        for unit in (1, 2)
    )
    np.testing.assert_array_equal(by_matches, by_cells)


def padded(session, length, first_page):
    return session + list(range(first_page, first_page + length - len(session)))


@pytest.mark.parametrize(
    ("row", "lane", "by_matches"),
    [
        *(
            (padded([*range(n)], 200, 1000), padded([*range(n)], 100, 2000), n < 64)
            for n in (63, 64)
        ),
        ([*range(250), 7, 1, 300, 9, 9], [9, 300, 7, 1, 300, 9], True),
        ([*range(251), 7, 1, 300, 9, 9], [9, 300, 7, 1, 300, 9], False),
        *(
            (padded([0, 1, 2], 200, 1000), [*padded([2], n - 2, 2000), 1, 0], n < 129)
            for n in (128, 129)
        ),
        *(
            (padded([5, 0, 0], 200, 1000), padded([5] + [0] * n, 99, 2000), n < 33)
            for n in (32, 33)
        ),
        *(
            (
                padded([5] + [0] * 14 + [1] * n, 250, 1000),
                padded([6, 1] + [0] * 18, 120, 2000),
                n < 3,
            )
            for n in (2, 3)
        ),
    ],
    ids=[
        "score 126",
        "score 128",
        "255 rows",
        "256 rows",
        "128 columns",
        "129 columns",
        "32 visits",
        "33 visits",
        "254 matches",
        "255 matches",
    ],
)
def test_each_limit_of_the_lists(row, lane, by_matches, pending):
    """The second lane shows whether the first wrote into its list."""
    neighbour = padded([row[1], row[2]], len(lane), 3000)
    counts = pairs.aligned_counts(ragged([row]), ragged([lane, neighbour]), LocalScores(2, 1, 1, 1))
    assert counts.tolist() == [[naive.sabdm_count_by_recurrence(row, b) for b in (lane, neighbour)]]
    assert pending == [0 if by_matches else 1]


@pytest.mark.parametrize("border", ["paper", "free"])
def test_a_lone_match_in_every_cell(border, pending):
    rows, lanes = (
        [[0 if at == place else first + at for at in range(length)] for place in range(length)]
        for first, length in ((100, 12), (200, 6))
    )
    expected = [[naive.sabdm_count(a, b, border=border) for b in lanes] for a in rows]
    assert Measure(border=border).counts(ragged(rows), ragged(lanes)).tolist() == expected
    assert pending == [0]
