"""Names a query in the store by all that decides its clusters."""

import hashlib
import re
import sys
from importlib.metadata import packages_distributions, version
from pathlib import Path

import msgspec

from dask_seqclust.snippets.read.queries import Query
from dask_seqclust.snippets.results import Settings

_SNIPPETS = Path(__file__).parents[1]
_AROUND_METHODS = {"read", "batch", "evaluation.py", "scores.py", "__pycache__"}
_LIBRARY = re.compile(rb'(?m)(?:^ *import |^ *from |distribution\(")(?!dask_seqclust)(\w+)')


def fingerprint(settings: Settings) -> str:
    """Covers the methods' code and data, the libraries that they use, and the settings."""
    parts = (part for part in _SNIPPETS.iterdir() if part.name not in _AROUND_METHODS)
    files = (file for part in parts for file in (part, *part.rglob("*")) if file.suffix != ".pyc")
    contents = [file.read_bytes() for file in sorted(files) if file.is_file()]
    used = {name.decode() for content in contents for name in _LIBRARY.findall(content)}
    libraries = {one: version(by[0]) for one, by in packages_distributions().items() if one in used}
    model = Path(settings.embeddings).expanduser().rglob("*") if settings.embeddings else ()
    changed = {str(file): file.stat().st_mtime_ns for file in model}
    return _digest(contents, libraries, sys.version_info[:2], settings, changed)


def stored_name(fingerprint: str, method: str, query: Query) -> str:
    return f"query-{_digest(fingerprint, method, query.terms, query.results)}"


def _digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="sorted")).hexdigest()[:32]
