"""Reads access logs, event tables and ready sequences into sessions."""

from dask_seqclust.sessions.read.account import describe_reading
from dask_seqclust.sessions.read.naming import page_names
from dask_seqclust.sessions.read.options import MAX_SESSION_PAGES
from dask_seqclust.sessions.read.reader import read_sessions

__all__ = ["MAX_SESSION_PAGES", "describe_reading", "page_names", "read_sessions"]
