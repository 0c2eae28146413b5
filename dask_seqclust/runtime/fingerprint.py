"""Digests of source code, by which a cache of what was compiled from it is named."""

import re
import zlib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path


def source_digest(function: Callable[..., object]) -> str:
    """Covers the function's module, and all that it imports from its own package, however deep."""
    file, names = Path(function.__code__.co_filename), function.__module__.split(".")
    package, files = file.parents[len(names) - 2 + (file.stem == "__init__")], [file]
    for source in files:
        files += [found for found in _imported(source, package) if found not in files]
    return files_digest(files)


@cache
def _imported(source: Path, package: Path) -> set[Path]:
    statement = rf"(?m)^ *from {package.name}\b([\w.]*) import (\([^)]*|.*)"
    places = [
        package.joinpath(*module.split("."), name)
        for module, names in re.findall(statement, source.read_text("utf-8"))
        for name in ("", *re.findall(r"\w+", names))
    ]
    files = (file for at in places for file in (at.with_suffix(".py"), at / "__init__.py"))
    return set(filter(Path.is_file, files))


def files_digest(files: Iterable[Path]) -> str:
    # Read as text, so that a checkout's line ends do not count.
    texts = sorted(file.read_text("utf-8") for file in files)
    return f"{zlib.crc32(''.join(texts).encode()):08x}"
