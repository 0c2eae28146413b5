import subprocess
import sys

HELPER = """
from dask_seqclust.runtime.jit import inner
from toy.numbers import STEP

@inner
def stepped(value):
    return value {} STEP
"""
KERNEL = """
from dask_seqclust.runtime.jit import kernel
from toy import helper

@kernel()
def run(value):
    return helper.stepped(value)
"""


def test_the_cache_follows_the_source_of_all_that_a_kernel_inlines(tmp_path):
    toy = tmp_path / "toy"
    toy.mkdir()
    (toy / "__init__.py").touch()
    (toy / "kernels.py").write_text(KERNEL)

    def run(sign, step):
        (toy / "helper.py").write_text(HELPER.format(sign))
        (toy / "numbers.py").write_text(f"STEP = {step}")
        program = "from toy.kernels import run; print(run.is_cached, run(10))"
        line = [sys.executable, "-B", "-c", program]
        return subprocess.check_output(line, cwd=tmp_path, text=True).split()

    assert run("+", 1) == ["False", "11"]
    assert run("+", 1) == ["True", "11"]
    assert run("-", 1) == ["False", "9"]
    assert run("-", 2) == ["False", "8"]
