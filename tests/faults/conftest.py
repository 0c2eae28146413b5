"""A default cluster that tests may harm, and the answers of undisturbed runs."""

import os
import time
from contextlib import contextmanager, suppress
from uuid import uuid4

import pytest
from click.testing import CliRunner
from dask.utils import key_split
from distributed import WorkerPlugin

from dask_seqclust.cli.main import main
from dask_seqclust.runtime.cluster import connect
from tests.jobs import read_answers, write_inputs


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    return write_inputs(tmp_path_factory.mktemp("inputs"), visitors=4000, queries=160)


@pytest.fixture(scope="session")
def job(inputs, tmp_path_factory):
    """Run the sessions or the snippets job on a client's cluster, and return its answers."""

    def run(name, client, *options, **arguments):
        output = tmp_path_factory.mktemp(name)
        words = getattr(inputs, f"{name}_job")(output, **arguments)
        words += ["--scheduler", client.scheduler.address, *options]
        done = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert done.exit_code == 0, done.stderr
        return read_answers(output)

    return run


@pytest.fixture(scope="session")
def undisturbed(job):
    with connect(workers=2) as client:
        return {name: job(name, client) for name in ("sessions", "snippets")}


@pytest.fixture(scope="module")
def victim():
    with connect(workers=2) as client:
        yield client


@pytest.fixture
def strike(tmp_path):
    """Within the block, call `harm()` once, in the first worker to start its `nth` such task.

    From then on, every worker stalls for `pause` seconds at each such task.
    """

    @contextmanager
    def armed(client, task, harm, nth=1, pause=0):
        name = uuid4().hex
        struck = tmp_path / name

        class Strike(WorkerPlugin):  # local, so that it is pickled whole
            started = 0

            def transition(self, key, start, finish, **_):
                if finish == "executing" and key_split(key) == task:
                    self.started += 1
                    if self.started == nth:
                        with suppress(FileExistsError):
                            os.close(os.open(struck, os.O_CREAT | os.O_EXCL))
                            harm()
                    if struck.exists():
                        time.sleep(pause)

        client.register_plugin(Strike(), name=name)
        yield
        client.wait_for_workers(1, timeout=60)
        client.unregister_worker_plugin(name)
        assert struck.exists(), f"no worker reached task {nth} of {task}"

    return armed
