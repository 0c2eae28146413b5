"""Reads sessions from files."""

from pathlib import Path

import fsspec

from dask_seqclust.sessions.collection import Sessions, as_sessions


def read_sessions(source: str | Path) -> Sessions:
    """Read a session a line, with pages separated by spaces or commas."""
    with fsspec.open(str(source), "rt", compression="infer") as file:
        lines = [line.strip() for line in file if line.strip()]
    if lines[0].startswith("%"):
        names = lines[1].split()
        return as_sessions([names[int(page) - 1] for page in line.split()] for line in lines[3:])
    return as_sessions(line.replace(",", " ").split() for line in lines)
