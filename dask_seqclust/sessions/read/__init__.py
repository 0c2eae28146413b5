"""Reads access logs, event tables and ready sequences into sessions."""

from typing import TYPE_CHECKING

from dask_seqclust.sessions.read.account import describe_reading
from dask_seqclust.sessions.read.naming import apply_rules, page_names
from dask_seqclust.sessions.read.options import MAX_SESSION_PAGES

if TYPE_CHECKING:
    from dask_seqclust.sessions.read.reader import read_sessions

__all__ = ["MAX_SESSION_PAGES", "apply_rules", "describe_reading", "page_names", "read_sessions"]


def __getattr__(name: str) -> object:
    if name != "read_sessions":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from dask_seqclust.sessions.read.reader import read_sessions  # only this needs Dask

    return read_sessions
