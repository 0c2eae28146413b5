import dask
import numpy as np
import pytest
from dask.callbacks import Callback

import dask_seqclust as sc
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.matrix import assembly
from tests import naive


def test_one_pair():
    assert sc.distance(["p1", "p2", "p3"], ["p1", "p3", "p2"]) == pytest.approx(1 / 3, abs=1e-15)
    assert sc.distance([], []) == 0
    assert sc.distance([], ["a"]) == 1
    assert sc.distance([7, 8], ["7", "8"]) == 0
    assert sc.distance([1, 2, 3], [3], border="free") == 2 / 3
    assert sc.distance([1, 2, 3], [3], metric="sam") == 2


@pytest.mark.parametrize("metric", ["sabdm", "sam"])
def test_the_matrix_is_in_the_order_of_the_input(metric):
    sessions = naive.random_sessions(0, 40, pages=3, longest=4, shortest=0)
    expected = np.float32([[naive.distance(a, b, metric) for b in sessions] for a in sessions])
    found = sc.pairwise_distances(sessions, metric).compute()
    assert found.dtype == np.float32
    np.testing.assert_array_equal(found, expected)


def test_many_blocks_and_chunks(monkeypatch, client):
    monkeypatch.setattr(assembly, "_CHUNK_ENTRIES", 1_000_000)
    monkeypatch.setattr(assembly, "_WHOLE_ENTRIES", 1_000_000)
    monkeypatch.setattr(assembly, "_MOST_ROW_CHUNKS", 3)
    sessions = naive.random_sessions(1, 3, longest=400, shortest=300)
    sessions += naive.random_sessions(1, 2500, longest=22)
    coded = as_sessions(sessions)
    expected = Measure().distances(coded.distinct, coded.distinct)[np.ix_(coded.rows, coded.rows)]
    matrix = sc.pairwise_distances(sessions)
    assert min(matrix.numblocks) > 1
    np.testing.assert_array_equal(matrix.compute(), expected)


def test_a_result_can_be_changed_without_harm_to_the_next():
    lazy = sc.pairwise_distances([["a"], ["b"]])
    for matrix in (lazy, lazy.persist(), lazy.rechunk(1)):
        matrix.compute()[:] = 7
        assert matrix.compute().tolist() == [[0, 1], [1, 0]]
    assert lazy[0].sum().compute() == 1


def test_it_is_lazy():
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("computed")):
        assert sc.pairwise_distances([["a"], ["b"]]).shape == (2, 2)
        assert sc.pairwise_distances([]).shape == (0, 0)


def test_equal_sessions_are_aligned_once():
    blocks = []
    with Callback(posttask=lambda key, result, *_: "align" in key[0] and blocks.append(result)):
        sc.pairwise_distances([["a", "b"], ["b"]] * 1000).compute(optimize_graph=False)
    assert [(block.height, block.width) for block in blocks] == [(2, 2)]


def test_a_store_is_reused_only_for_the_same_work(tmp_path):
    def run(sessions, **scores):
        found = sc.pairwise_distances(sessions, store=str(tmp_path), **scores).compute()
        np.testing.assert_array_equal(found, sc.pairwise_distances(sessions, **scores).compute())
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "blocks").iterdir()}

    sessions = naive.random_sessions(2, 1800, longest=24)
    saved = run(sessions)
    assert len(saved) == 3
    assert run(sessions) == saved
    damaged = min(saved)
    damaged.write_bytes(damaged.read_bytes()[:-9])
    assert [path for path, time in run(sessions).items() if time != saved[path]] == [damaged]
    assert len(run(sessions, gap=-2)) == 6
    assert len(run([session[::-1] for session in sessions])) == 9
