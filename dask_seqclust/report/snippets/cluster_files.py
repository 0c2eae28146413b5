"""Writes `clusters.jsonl` and `clusters.parquet` while the batch runs."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO

import polars as pl

from dask_seqclust.snippets.batch.flow import Batch
from dask_seqclust.snippets.batch.outcomes import RESULT_COLUMNS, Outcome
from dask_seqclust.snippets.read.queries import Query

# A page with more results is slow to open; the files always have every query.
RESULTS_SHOWN = 30_000
ROW_GROUP = 100_000

ShownQueries = list[tuple[Query, Outcome]]


def write_tables(batch: Batch, folder: Path) -> ShownQueries:
    """Gives the first queries, for the page."""
    shown: ShownQueries = []
    with (folder / "clusters.jsonl").open("w", encoding="utf-8") as lines:
        _write_parquet(_row_groups(batch, lines, shown), folder / "clusters.parquet")
    return shown


def _row_groups(batch: Batch, lines: IO[str], shown: ShownQueries) -> Iterator[pl.DataFrame]:
    """Writes the lines, and fills `shown`, on the way."""
    rows, room = pl.DataFrame(schema=RESULT_COLUMNS), RESULTS_SHOWN
    for some in batch.finished:
        lines.writelines(f"{one.line}\n" for one in some.outcomes)
        if some.with_text:
            pairs = zip(some.with_text, some.outcomes, strict=True)
            for pair, weight in zip(pairs, some.with_text.weights, strict=True):
                room -= weight
                if room >= 0 or not shown:
                    shown.append(pair)
        if rows.height >= ROW_GROUP:
            yield rows
            rows = rows.clear()
        rows = rows.vstack(some.results)
    yield rows


def _write_parquet(groups: Iterator[pl.DataFrame], path: Path) -> None:
    first, second = next(groups), next(groups, None)
    if second is None:  # which spares a small job the import
        first.write_parquet(path)
        return
    import pyarrow.parquet

    with pyarrow.parquet.ParquetWriter(path, first.to_arrow().schema, compression="zstd") as file:
        for rows in chain([first, second], groups):
            file.write_table(rows.to_arrow())
