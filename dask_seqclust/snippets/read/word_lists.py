"""Reads a user's stop words, stop labels and synonyms."""

import re

from dask_seqclust.files.sources import find_sources
from dask_seqclust.snippets.read.formats.cutting import whole_text


def read_entries(path: str | None) -> frozenset[str]:
    """Words or phrases, one a line or separated by commas."""
    return frozenset(entry for line in _lines(path) for entry in line)


def read_synonyms(path: str | None) -> dict[str, str]:
    """A line lists words of one meaning, and the first stands for all.

    Solr's `a, b => c` makes `c` stand for them.
    """
    return {word: line[0] for line in _lines(path) for word in line[1:]}


def _lines(path: str | None) -> list[list[str]]:
    files = find_sources(path) if path else []
    texts = (line for file in files for line in whole_text(file).splitlines())
    lines = []
    for text in texts:
        words, _, head = re.sub(r"(^|\s)#.*", "", text).partition("=>")
        entries = (entry.strip().strip('"') for entry in re.split("[,;\t]", f"{head},{words}"))
        lines.append([entry for entry in entries if entry])
    return lines
