import operator
import subprocess
import sys

import pytest

from dask_seqclust.runtime.tasks import TaskGroup, gather, keep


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
