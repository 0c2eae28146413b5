import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.align import group
from dask_seqclust.sessions.align.counts import mirrored, transposed
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.ragged import Ragged
from tests import naive

# The paper's Table 4: the two sessions, then NW, SAM and SABDM. SAM is None where the printed
# figure does not follow the paper's own rule.
TABLE_4 = [
    ("12345", "13425", 0.6, 2, 0.2),
    ("123678", "167459", 0.83, 6, 0.67),
    ("1234", "154", 0.5, None, 0.5),
    ("1342", "123", 0.74, 3, 0.5),
    ("125631254872", "1277541265873", 0.53, None, 0.38),
    ("1342", "132", 0.25, None, 0.25),
]


def ragged(sessions):
    codes = np.array([int(page) for session in sessions for page in session])
    return Ragged.from_lengths(codes, [len(session) for session in sessions])


def count(a, b, **options):
    return Measure(**options).counts(ragged([a]), ragged([b])).item()


@pytest.mark.parametrize(("a", "b", "nw", "sam", "sabdm"), TABLE_4)
def test_table_4(a, b, nw, sam, sabdm):
    def distance(name):
        return Measure(name).distances(ragged([a]), ragged([b])).item()

    assert round(distance("sabdm"), 2) == sabdm
    assert distance("nw") == pytest.approx(nw, abs=0.0101)
    assert sam is None or distance("sam") == sam


@pytest.mark.parametrize(("border", "key"), [("paper", "count"), ("free", "count_free_border")])
def test_enumerated_counts(border, key):
    lines = (Path(__file__).parents[2] / "data" / "sabdm-counts.jsonl").read_text().splitlines()
    cases = [json.loads(line) for line in lines]
    a, b = (ragged([case[side] for case in cases]) for side in "ab")
    assert Measure(border=border).counts(a, b).diagonal().tolist() == [case[key] for case in cases]


sessions = st.lists(st.lists(st.integers(0, 3), max_size=9), min_size=1, max_size=4)


@settings(max_examples=300)
@given(
    sessions,
    sessions,
    st.sampled_from([1, 2, 3, 7, 100, 999]),
    st.sampled_from([0, -1, -2, -5, -300]),
    st.sampled_from([0, -1, -2, -5, -300]),
    st.sampled_from(["paper", "free"]),
)
def test_any_scores_agree_with_enumeration(a, b, match, mismatch, gap, border):
    scores = {"match": match, "mismatch": mismatch, "gap": gap, "border": border}
    expected = [[naive.sabdm_count(x, y, **scores) for y in b] for x in a]
    assert Measure(**scores).counts(ragged(a), ragged(b)).tolist() == expected
    assert naive.sabdm_count_by_recurrence(a[0], b[0], **scores) == expected[0][0]


@pytest.mark.parametrize("name", naive.COUNTING)
@pytest.mark.parametrize("pages", [3, 60])
def test_several_groups_of_lanes(name, pages):
    many = naive.random_sessions(1, 135, pages, longest=14, shortest=0)
    expected = np.float32([[naive.distance(x, y, name) for y in many] for x in many[:20]])
    all_of, few = ragged(many), ragged(many[:20])
    square = Measure(name).distances(all_of, all_of)
    np.testing.assert_array_equal(square[:20], expected)
    np.testing.assert_array_equal(square, square.T)
    np.testing.assert_array_equal(Measure(name).distances(few, all_of), expected)
    np.testing.assert_array_equal(Measure(name).distances(all_of, few), expected.T)


def near_copies(length, pages):
    rng = np.random.default_rng(length)
    original = rng.integers(pages, size=length)
    changed = np.where(rng.random(length) < 0.1, pages, original)
    return original.tolist(), [original.tolist(), changed.tolist(), changed[1:].tolist()]


# Pass 2 leaves 8 bits at 21 pages, 16 at 254, and with the large scores 32 at 2,896. Pass 1
# leaves 8 bits at 127 pages. A count leaves its byte at 256, and NW leaves 16 bits at 103.
@pytest.mark.parametrize("length", [20, 21, 102, 103, 126, 127, 128, 253, 254, 255, 256])
def test_each_boundary_of_lane_width(length):
    a, others = near_copies(length, pages=5)
    sabdm = [naive.sabdm_count_by_recurrence(a, b) for b in others]
    nw = [naive.global_alignment(a, b, 1, 0, -2)[1] for b in others]
    assert Measure().counts(ragged([a]), ragged(others)).tolist() == [sabdm]
    assert Measure("nw").counts(ragged([a]), ragged(others)).tolist() == [nw]


@pytest.mark.parametrize("border", ["paper", "free"])
@pytest.mark.parametrize(("match", "mismatch", "gap"), [(2, -1, -1), (1, -1, -1), (3, -2, 0)])
def test_counts_above_the_radix(match, mismatch, gap, border):
    """Two pages give high scores, and with those a radix far below the counts."""
    scores = {"match": match, "mismatch": mismatch, "gap": gap, "border": border}
    rows, lanes = naive.random_sessions(7, 8, 2, 40, 21), naive.random_sessions(8, 40, 2, 20, 12)
    expected = [[naive.sabdm_count_by_recurrence(a, b, **scores) for b in lanes] for a in rows]
    assert Measure(**scores).counts(ragged(rows), ragged(lanes)).tolist() == expected


@pytest.mark.parametrize("length", [2894, 2895, 2896, 2897])
def test_the_boundary_of_64_bit_lanes(length):
    a = list(range(length))
    b = [*a[:1000], length, *a[1001:]]
    counts = Measure(match=1000, mismatch=-1, gap=-1).counts(ragged([a]), ragged([a, b]))
    assert counts.tolist() == [[length, length - 1]]


def test_a_very_long_session_with_over_65536_pages():
    long = list(range(70_000))
    middle = long[50_000:64_795]
    assert count(long, [page + 65_536 for page in range(4_464, 4_470)], border="free") == 0
    assert count(long, long[-300:], border="free") == 300
    assert count(middle, middle[:5000] + middle[5001:]) == 14_794


def test_the_counts_are_the_same_without_wide_vectors():
    """Masks are then bytes, and pass 2 takes half the lanes at a time."""
    many = naive.random_sessions(3, 80, pages=90, longest=30) + naive.random_sessions(3, 20, 2, 150)
    program = f"""
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.collection import as_sessions
distinct = as_sessions({many}).distinct
print(Measure().counts(distinct, distinct).tolist())
"""
    generic = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    found = json.loads(subprocess.check_output([sys.executable, "-c", program], env=generic))
    distinct = as_sessions(many).distinct
    assert found == Measure().counts(distinct, distinct).tolist()


@pytest.mark.parametrize("border", ["paper", "free"])
@pytest.mark.parametrize(("mismatch", "gap"), [(-1, -1), (0, -1), (-2, 0), (0, 0), (-1, -3)])
def test_rows_of_pages_that_no_lane_holds(mismatch, gap, border):
    scores = {"match": 3, "mismatch": mismatch, "gap": gap, "border": border}
    rows, lanes = naive.random_sessions(4, 40, 7, 24, 13), naive.random_sessions(5, 20, 3)
    expected = [[naive.sabdm_count_by_recurrence(a, b, **scores) for b in lanes] for a in rows]
    assert Measure(**scores).counts(ragged(rows), ragged(lanes)).tolist() == expected


@pytest.mark.parametrize("name", ["sabdm", "nw"])
def test_a_few_longer_and_shorter_sessions_against_many(name):
    many, few = naive.random_sessions(6, 900, 5, 12, 9), [[1, 2] * 4, [0, 3, 4] * 4]
    expected = np.float32([[naive.distance(a, b, name) for b in few] for a in many[::30]])
    np.testing.assert_array_equal(
        Measure(name).distances(ragged(many), ragged(few))[::30], expected
    )


def test_masks_that_outgrow_their_cache(monkeypatch):
    many = ragged(naive.random_sessions(2, 100, pages=50, longest=30))
    expected = Measure().counts(many, many)
    monkeypatch.setattr(group, "CACHE_BYTES", 1)
    np.testing.assert_array_equal(Measure().counts(many, many), expected)


@pytest.mark.parametrize("page", [0xD800, 0x110000])
def test_pages_that_are_no_characters(page):
    assert count([page, 0xDC00, 1], [page, 0xDC00], name="lcs") == 2


def test_scores_count_by_their_proportions():
    halved = Measure(match=1, mismatch=-0.5, gap=-0.5)
    assert halved.metric.fingerprint == Measure().metric.fingerprint


@pytest.mark.parametrize(
    "options",
    [
        {"name": "cosine"},
        {"border": "open"},
        {"match": 0},
        {"gap": 1},
        {"match": float("nan")},
        {"match": 3.14159},
        {"name": "lcs", "match": 3},
    ],
)
def test_bad_options(options):
    with pytest.raises(InputError):
        Measure(**options)


@pytest.mark.parametrize("size", [0, 1, 15, 16, 17, 64, 80, 150])
@pytest.mark.parametrize("kind", [np.uint8, np.uint32])
def test_mirrored(size, kind):
    counts = np.random.default_rng(0).integers(256, size=(size, size)).astype(kind)
    expected = np.tril(counts) + np.tril(counts, -1).T
    np.testing.assert_array_equal(mirrored(counts), expected)


@pytest.mark.parametrize("shape", [(16, 16), (17, 130), (200, 31), (5, 40)])
def test_transposed(shape):
    counts = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    np.testing.assert_array_equal(transposed(counts), counts.T)
