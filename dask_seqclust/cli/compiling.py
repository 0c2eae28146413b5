"""Compiles the kernels in a process of its own, while a first run starts workers and reads.

The cache on disk hands them over. Whoever needs one sooner waits at its lock.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from dask_seqclust.runtime.stages import JobState, Stage
from dask_seqclust.sessions.cluster.warming import WARM_UPS, kernels_need_compiling

TITLE = "Compiling kernels (first run)"


@contextmanager
def beside(job: JobState) -> Iterator[None]:
    """A block that succeeds waits for the last kernel, so that no later run starts this again."""
    if not kernels_need_compiling():
        yield
        return
    stage = job.whole.parts[TITLE] = Stage(TITLE, total=len(WARM_UPS), work=len(WARM_UPS))
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # the job meets the same error, and reports it
    ) as compiler:
        follower = threading.Thread(target=_follow, args=[stage, compiler.stdout])
        follower.start()
        try:
            yield
            compiler.wait()
        finally:
            compiler.kill()
            follower.join()


def _follow(stage: Stage, lines: Iterable[bytes]) -> None:
    with stage.running():
        for _ in lines:
            stage.advance()


if __name__ == "__main__":
    for warm_up in WARM_UPS:
        warm_up()
        print(flush=True)
