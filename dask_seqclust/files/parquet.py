"""Reads a Parquet file in batches of rows: all of it, or one of its spans."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import polars as pl

from dask_seqclust.files import chunks
from dask_seqclust.files.nested import holders
from dask_seqclust.files.sources import Source


class Span(NamedTuple):
    """Neighbouring row groups, which can be read without the rest."""

    groups: range
    first_row: int
    rows: int


def spans(source: Source) -> list[Span]:
    """The file in spans of at least a batch each, as far as its row groups allow."""
    with _opened(source) as file:
        sizes = [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]
    found, start, first_row, rows = [], 0, 0, 0
    for stop, size in enumerate(sizes, 1):
        rows += size
        if rows >= chunks.BATCH_ROWS or stop == len(sizes):
            found.append(Span(range(start, stop), first_row, rows))
            start, first_row, rows = stop, first_row + rows, 0
    return found


def batches(
    source: Source, names: Sequence[str] | None = None, span: Span | None = None
) -> Iterator[pl.DataFrame]:
    with _opened(source) as file:
        columns = None if names is None else holders(file.schema_arrow.names, names)
        if not file.metadata.num_rows:
            yield pl.DataFrame(file.schema_arrow.empty_table())
        groups = span and list(span.groups)
        for batch in file.iter_batches(chunks.BATCH_ROWS, row_groups=groups, columns=columns):
            yield pl.DataFrame(batch)


def top(source: Source, rows: int) -> pl.DataFrame:
    with _opened(source) as file:
        return pl.DataFrame(next(file.iter_batches(rows), file.schema_arrow.empty_table()))


def span_chunks(
    source: Source, names: Sequence[str] | None, span: Span | None = None
) -> Iterator[chunks.Chunk]:
    start = span.first_row if span else 0
    for batch in batches(source, names, span):
        yield chunks.Chunk(batch, start, chunks.ROW_BYTES * len(batch))
        start += len(batch)


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    import pyarrow.parquet

    with source.open() as stream:
        yield pyarrow.parquet.ParquetFile(source.with_random_access(stream))
