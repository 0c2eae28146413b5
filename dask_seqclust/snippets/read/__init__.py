"""Reads search results, in whatever form they were saved."""

from pathlib import Path

from dask_seqclust.snippets.queries import Queries
from dask_seqclust.snippets.read.four_files import read_four_files


def read_queries(folder: str | Path) -> Queries:
    return Queries.from_rows(read_four_files(str(folder)))
