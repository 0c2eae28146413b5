import numpy as np
import pytest
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from dask.sizeof import sizeof
from distributed import get_task_stream

import dask_seqclust as sc
from dask_seqclust.runtime.tasks import TaskGroup, gather
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids.cost import round_cost
from dask_seqclust.sessions.cluster.medoids.exact import round_tasks
from dask_seqclust.sessions.cluster.medoids.problem import Optimum, Problem
from dask_seqclust.sessions.cluster.medoids.swaps import Standing
from dask_seqclust.sessions.collection import Sessions, as_sessions
from dask_seqclust.sessions.matrix.build import block_tasks, compute_panels, panel_tasks
from dask_seqclust.sessions.ragged import Ragged
from tests import naive


def made_up(count, longest):
    """Sessions in order of length. No test here aligns them, so their pages do not matter."""
    lengths = np.sort(np.random.default_rng(0).integers(1, longest + 1, count))
    return Ragged.from_lengths(np.zeros(lengths.sum()), lengths)


def test_a_round_for_a_million_sessions_on_100_threads():
    """Sessions this short make the smallest matrix, beside which the traffic looks largest."""
    problem, k = Problem(made_up(1_000_000, 15), np.ones(1_000_000), Measure()), 20
    layout, sessions = problem.layout, TaskGroup("send-sessions").hold(None)
    panels = panel_tasks(layout, block_tasks(layout, sessions, Measure(), None))
    kept = {pair: Delayed(task.key, {task.key: None}) for pair, task in panels.items()}
    start = Optimum(np.arange(k), 0, Standing.among(np.zeros((1_000_000, 1), np.float32)))
    graph = HighLevelGraph.merge(*(task.dask for task in round_tasks(problem, kept, start)))
    in_the_sweep = len(graph) - len(panels)
    cost = round_cost(layout, k)
    assert in_the_sweep + len(layout.strips) + 1 == cost.tasks <= 20 * 100
    assert cost.moved_bytes < 0.01 * layout.nbytes


def test_the_model_gives_the_bytes_of_a_real_matrix_and_round(client):
    sessions = as_sessions(naive.random_sessions(0, 9000, pages=20, longest=24))
    problem = Problem(sessions.distinct, sessions.weights.astype(float), Measure())
    panels = compute_panels(problem.layout, problem.shared, Measure(), None)
    stored = sum(
        sizeof(block) for panel in gather(list(panels.values())) for block in panel.values()
    )
    assert stored == pytest.approx(problem.layout.nbytes, rel=0.001)
    start = problem.best_among(np.arange(20), 20, [np.arange(20)])
    with get_task_stream() as stream:
        gather(round_tasks(problem, panels, start))
    made = sum(task["nbytes"] for task in stream.data if "sweep-panel" in str(task["key"]))
    assert made == round_cost(problem.layout, 20).price_bytes


@pytest.mark.parametrize("on_cluster", [False, True])
def test_a_matrix_that_cannot_fit_is_refused_with_its_size(request, on_cluster):
    if on_cluster:
        request.getfixturevalue("client")
    count = 5_000_000
    sessions = Sessions(("a",), made_up(count, 2), np.arange(count))
    with pytest.raises(sc.InputError, match=r"5,000,000 distinct sessions take 5\.\d+ TiB"):
        sc.SessionKMedoids(2, search="exact").fit(sessions)


def test_a_plan_gives_its_figures():
    text = sc.SessionKMedoids(2).plan([["a"], ["a"], ["b"], ["c", "a"]]).describe()
    facts = {name: fact.strip() for name, fact in (line.split(":") for line in text.splitlines())}
    assert [facts[name] for name in ("Distinct sessions", "Pairs", "Search", "Blocks")] == [
        "3",
        "3",
        "exact",
        "1",
    ]
    assert facts["Memory"].startswith("6 B of")
    assert float(facts["Expected time"].split()[0]) < 1
