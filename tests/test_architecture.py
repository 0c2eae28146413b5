"""The shape of the package, as docs/architecture.md gives it."""

import ast
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import dask_seqclust as sc

ROOT = Path(__file__).parents[1]
MODULES = sorted((ROOT / "dask_seqclust").rglob("*.py"))


def test_imports_run_one_way():
    lint = Path(sys.executable).with_name("lint-imports")
    done = subprocess.run([lint, "--no-cache"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_no_folder_has_over_15_modules():
    assert max(Counter(module.parent for module in MODULES).values()) <= 15


def test_a_type_name_means_one_thing():
    names = Counter()
    for module in MODULES:
        for node in ast.parse(module.read_text("utf-8")).body:
            if isinstance(node, ast.ClassDef):
                names[node.name.lstrip("_")] += 1
            elif alias := re.match(r"_?([A-Z][a-z]\w*)(: TypeAlias)? =", ast.unparse(node)):
                names[alias[1]] += 1
    assert [name for name, times in names.items() if times > 1] == []


def test_type_checkers_see_every_public_name():
    source = Path(sc.__file__).read_text("utf-8")
    typed = re.findall(r"from dask_seqclust\.([\w.]+) import (\w+) as \2\n", source)
    assert {name: home for home, name in typed} == sc._HOMES


def test_importing_the_package_loads_no_library():
    probe = "import sys, dask_seqclust; print({'numpy', 'dask', 'polars'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"
