import subprocess
import sys

PROGRAM = """
import gc
import dask_seqclust as sc
from dask_seqclust.runtime.jit import Kernel
from dask_seqclust.sessions.cluster import warming

def ready():
    return sum(len(found._ready) for found in gc.get_objects() if type(found) is Kernel)

for warm_up in warming.WARM_UPS:
    warm_up()
before = ready()
for estimator in sc.SessionKMedoids(3), sc.SessionMixture(3):
    estimator.fit([list(str(7 * number)) for number in range(4000)])
print(ready() - before, warming.kernels_need_compiling())
"""


def test_a_fit_needs_no_kernel_beyond_the_warm_ups():
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], text=True).split() == [
        "0",
        "False",
    ]
