"""A new measure is a class and a line in the table, and it may store real numbers."""

import subprocess
import sys

import dask
import numpy as np
import pytest

import dask_seqclust as sc
from dask_seqclust.sessions.align import metrics
from dask_seqclust.sessions.align.counts import Conversion
from dask_seqclust.sessions.align.metrics.interface import Metric
from dask_seqclust.sessions.cluster.medoids import whole
from tests import naive


class RootApart(Metric):
    """How far apart the roots of the sessions' sums are."""

    conversion = Conversion.NONE

    def fill(self, a, b):
        roots = [np.sqrt([side[at].sum() for at in range(len(side))]) for side in (a, b)]
        return np.abs(np.subtract.outer(*roots)).astype(np.float32)

    def explain(self, a, b):
        raise NotImplementedError


@pytest.fixture
def sessions(monkeypatch):
    monkeypatch.setattr(metrics, "RootApart", RootApart, raising=False)
    monkeypatch.setitem(metrics.METRICS, "roots", "RootApart")
    with dask.config.set(scheduler="sync"):
        yield naive.random_sessions(0, 1800, pages=10, longest=24)


def apart(sessions):
    roots = np.sqrt(list(map(sum, sessions)))
    return np.abs(np.subtract.outer(roots, roots)).astype(np.float32)


def test_real_numbers_pass_through_blocks_and_the_store(sessions, tmp_path):
    for _ in ("written", "read"):
        found = sc.pairwise_distances(sessions, "roots", store=str(tmp_path)).compute()
        np.testing.assert_array_equal(found, apart(sessions))
    assert len(list(tmp_path.glob("blocks/*"))) == 3


def test_real_numbers_are_priced_and_swapped(sessions, monkeypatch):
    monkeypatch.setattr(whole, "MOST_SESSIONS", 100)
    fitted, distances = sc.SessionKMedoids(4, metric="roots").fit(sessions), apart(sessions)
    assert fitted.inertia_ == pytest.approx(distances[fitted.medoid_indices_].min(axis=0).sum())
    assert naive.best_swap_gain(distances, np.ones(len(sessions)), fitted.medoid_indices_) < 1e-4
    assert fitted.labels_.min() == 0


def test_the_options_load_no_kernel():
    probe = "import sys, dask_seqclust.cli.sessions.align; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "False"
