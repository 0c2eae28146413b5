import os
import subprocess
import sys

FIRST_RUN = """
from dask_seqclust.cli import compiling
from dask_seqclust.runtime import progress
for _ in range(2):
    with progress.job("A run") as job, compiling.beside(job):
        print([stage.title for stage in job.whole.open_parts])
    print([(row["state"], row["done"] == len(compiling.WARM_UPS)) for row in job.whole.rows()])
"""


def test_only_the_first_run_compiles_beside_its_work(tmp_path):
    fresh = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    lines = subprocess.check_output([sys.executable, "-c", FIRST_RUN], env=fresh, text=True)
    assert lines.splitlines() == [
        "['Compiling kernels (first run)']",
        "[('finished', True)]",
        "[]",
        "[]",
    ]
