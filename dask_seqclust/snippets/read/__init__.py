"""Reads search results, in whatever form they were saved."""

from collections.abc import Mapping

import polars as pl

from dask_seqclust.runtime.feed import surviving
from dask_seqclust.runtime.tasks import gather
from dask_seqclust.snippets.read.graph import read_blocks
from dask_seqclust.snippets.read.inputs import QuerySource, ReadingOptions, find_inputs
from dask_seqclust.snippets.read.queries import Queries


def read_queries(
    inputs: QuerySource,
    query: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Queries:
    """All queries of `inputs` in this process, in order of first appearance."""
    start_reading = find_inputs(inputs, ReadingOptions(query, columns or {}, encoding))

    def read() -> Queries:
        found = read_blocks(start_reading)
        return Queries(pl.concat(block.table for block in gather(found.blocks)), found.notes)

    return surviving(read)
