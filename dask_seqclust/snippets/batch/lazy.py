"""The batch as a Dask frame, of which nothing is computed until the caller asks."""

import json
from collections.abc import Callable
from typing import Any

import pandas as pd
import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.chunks import Chunk
from dask_seqclust.files.columns import listed
from dask_seqclust.snippets.batch.outcomes import Work
from dask_seqclust.snippets.batch.tables import TableShape
from dask_seqclust.snippets.read.chunk_tables import ChunkReader
from dask_seqclust.snippets.read.fields.roles import find_roles
from dask_seqclust.snippets.read.queries import CLASSES, ROW, Queries
from dask_seqclust.snippets.read.rows import Survey

# A row's place in the input is its partition's number times this, plus its position there.
_PARTITION_ROWS = 2**32
_ROWS = {name: "bool" if name == "is_result" else "str" for name in ROW} | {"place": "int64"}
_DONE = {"place": "int64", "records": "str"}


def lazy_table(
    frame: Any, reader: ChunkReader, work: Work, shape: Callable[[bool], TableShape]
) -> Any:
    """Rows meet by a shuffle on their query, and a second one restores the queries' order."""
    names = [str(name) for name in (*frame.columns, frame.index.name) if name is not None]
    roles = find_roles(pl.DataFrame(schema=dict.fromkeys(names, pl.String)), reader.given)
    if not (roles["query"] or reader.origin.terms):  # guessing would take a look at the data
        raise InputError(
            f"the table: no query column among {listed(names)}; name it with --query-column, "
            "or give --query if all results answer one query"
        )
    table = shape(bool(roles["gold"]))
    rows = frame.map_partitions(_rows, reader, bool(roles["query"]), meta=_ROWS)
    done = rows.shuffle("query").map_partitions(_clustered, work, table, meta=_DONE)
    edges = [number * _PARTITION_ROWS for number in range(frame.npartitions + 1)]
    ordered = done.set_index("place", divisions=edges)
    return ordered.map_partitions(_expanded, table, meta=table.frame([]), clear_divisions=True)


def _rows(part: Any, reader: ChunkReader, named: bool, partition_info: Any = None) -> pd.DataFrame:
    whole = Survey(reader.origin, named_rows=named)
    rows = reader(Chunk(part, 0, 0)).settled(whole, whole)
    place = pl.int_range(pl.len(), dtype=pl.Int64) + partition_info["number"] * _PARTITION_ROWS
    # Dask's shuffle carries no lists.
    flat = rows.with_columns(pl.struct("gold").struct.json_encode(), place=place)
    return flat.to_pandas().astype(_ROWS)


def _clustered(part: pd.DataFrame, work: Work, table: TableShape) -> pd.DataFrame:
    gold = pl.col("gold").str.json_decode(pl.Struct({"gold": CLASSES})).struct.field("gold")
    rows = pl.from_pandas(part).sort("place").with_columns(gold)
    queries = Queries.from_rows(rows.select(ROW))
    records = map(table.records, queries, work.run(queries).outcomes)
    places = rows.unique("query", keep="first", maintain_order=True)["place"]
    done = {"place": places.to_list(), "records": list(map(json.dumps, records))}
    return pd.DataFrame(done).astype(_DONE)


def _expanded(part: pd.DataFrame, table: TableShape) -> pd.DataFrame:
    return table.frame(record for text in part["records"] for record in json.loads(text))
