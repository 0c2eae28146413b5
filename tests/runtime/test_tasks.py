import operator
import subprocess
import sys
import threading

import pytest

from dask_seqclust.runtime.tasks import (
    TaskGroup,
    current_client,
    even_shares,
    gather,
    in_place,
    keep,
    thread_count,
)


@pytest.fixture(params=["local scheduler", "cluster"], autouse=True)
def scheduler(request):
    if request.param == "cluster":
        request.getfixturevalue("client")


def test_kept_results_feed_later_tasks():
    base, done = TaskGroup("base").share(10), []
    group = TaskGroup("add")
    sums = keep([group.call(operator.add, base, n) for n in range(3)], on_done=done.append)
    assert sorted(done) == [0, 1, 2]
    assert gather([TaskGroup("total").call(sum, sums)]) == [33]


def test_a_task_raises_its_own_error():
    with pytest.raises(ZeroDivisionError):
        gather([TaskGroup("divide").call(operator.truediv, 1, 0)], title="Dividing")


def test_a_plain_script_needs_no_distributed():
    script = (
        "import sys; from dask_seqclust.runtime.tasks import TaskGroup, gather;"
        "print(gather([TaskGroup('size').call(len, 'ab')], 'Sizing'), 'distributed' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[2] False\n"


def test_a_job_in_place_stays_on_its_thread():
    with in_place():
        assert gather(keep([TaskGroup("where").call(threading.get_ident)])) == [
            threading.get_ident()
        ]
        assert thread_count() == 1


def test_a_wish_for_a_worker_is_met_if_it_can_be():
    client, group = current_client(), TaskGroup("placed")
    workers = even_shares([1, 2, 1])
    tasks = keep([group.call(len, "ab", worker=one) for one in [*workers, "tcp://127.0.0.1:1"]])
    assert gather(tasks) == [2] * 4
    if client:
        assert workers[0] == workers[2] != workers[1]
        holders = client.who_has()
        assert [holders[task.key][0] for task in tasks[:3]] == workers
