import dask
import numpy as np
import pytest

import dask_seqclust as sc
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids import budget, sampled
from dask_seqclust.sessions.cluster.medoids.plan import Plan
from dask_seqclust.sessions.cluster.medoids.problem import Problem
from dask_seqclust.sessions.matrix.layout import alignment_cells
from dask_seqclust.sessions.ragged import Ragged


def problem_of(counts):
    lengths = np.repeat(list(counts), list(counts.values()))
    sessions = Ragged.from_lengths(np.zeros(lengths.sum()), lengths)
    return Problem(sessions, np.ones(len(lengths)), Measure())


def searched(problem):
    return sampled.searched(problem, 5, np.random.default_rng(0))


@pytest.mark.parametrize("crawlers", [2, 20, 200])
def test_crawlers_are_left_out_of_the_search(crawlers):
    problem = problem_of({8: 5000, 19_000: crawlers})
    assert Plan.of(problem, 5, "auto").search == "sample"
    assert searched(problem)[0].tolist() == list(range(5000))


@pytest.mark.parametrize("counts", [{3000: 600}, {900: 9000}, {8: 100, 19_000: 20}])
def test_long_sessions_are_sampled_to_the_budget(counts):
    problem = problem_of(counts)
    _, part, all_pairs = searched(problem)
    lengths = part.sessions.lengths
    assert all_pairs
    assert 1e10 < alignment_cells(lengths) + budget.idle_cells(lengths) <= 2.5e10
    assert part.weights.sum() == pytest.approx(len(problem.sessions), rel=0.05)
    assert set(lengths) == set(counts)


@pytest.mark.parametrize("counts", [{5: 100_000, 2000: 5, 15_000: 1}, {40: 100_000}, {400: 9000}])
def test_ordinary_sessions_are_all_searched(counts):
    problem = problem_of(counts)
    assert searched(problem)[1] is problem


def test_a_search_within_the_budget_finds_the_groups_and_the_true_loss(monkeypatch):
    monkeypatch.setattr(budget, "MOST_SAMPLED_CELLS", 0)
    monkeypatch.setattr(budget, "_DRAWN_CELLS", 3_000_000)
    groups = np.arange(300) % 3
    sessions = (np.random.default_rng(0).integers(4, size=(300, 50)) + 3 * groups[:, None]).tolist()
    with dask.config.set(scheduler="sync"):
        fitted = sc.SessionKMedoids(3, search="sample").fit(sessions)
    assert len(set(zip(groups, fitted.labels_, strict=True))) == 3
    assert fitted.inertia_ == pytest.approx(fitted.transform(sessions).min(axis=1).sum())
