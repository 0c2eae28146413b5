"""Reads search results, in whatever form they were saved."""

import os
from collections import Counter
from collections.abc import Mapping
from typing import Any, TypeAlias

import polars as pl

from dask_seqclust.files.sources import Source, find_sources
from dask_seqclust.files.tables import binary_kind, frame_rows, read_table
from dask_seqclust.snippets.read.columns import Columns
from dask_seqclust.snippets.read.four_files import read_four_files, split_data_sets, stem
from dask_seqclust.snippets.read.queries import Queries
from dask_seqclust.snippets.read.responses import json_values, result_table, xml_values

# Paths, globs or URLs; or a pandas, polars or Dask frame; or a list of records.
QuerySource: TypeAlias = Any


def read_queries(
    inputs: QuerySource,
    query: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Queries:
    """All queries of `inputs`, in order of first appearance.

    `query` is what was searched for, where the input does not say. `columns` maps roles, such as
    "snippet", to the columns that are not recognised by their names.
    """
    chosen = Columns(columns or {}, query)
    if _is_table(inputs):
        frame = inputs.compute() if hasattr(inputs, "dask") else inputs
        return Queries.from_rows(chosen.rows(frame_rows(frame, None), "the table", "results"))
    data_sets, files = split_data_sets(find_sources(inputs))
    notes: list[str] = []
    parts = [read_four_files(data_set, encoding, notes) for data_set in data_sets]
    stems = Counter(map(stem, files))
    for file in files:
        name = stem(file) if stems[stem(file)] == 1 else file.name
        parts.append(chosen.rows(_table(file, chosen, encoding), file.name, name))
    return Queries.from_rows(pl.concat(parts), (*notes, *chosen.notes))


def _is_table(inputs: QuerySource) -> bool:
    if isinstance(inputs, list | tuple):
        return bool(inputs) and isinstance(inputs[0], dict)
    return not isinstance(inputs, str | os.PathLike) and hasattr(inputs, "columns")


def _table(file: Source, columns: Columns, encoding: str | None) -> pl.DataFrame:
    if not binary_kind(file):
        start = file.read(4096).lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")  # in any UTF
        if start.startswith(b"<"):
            return result_table(xml_values(file, encoding), columns)
        if start.startswith((b"{", b"[")) or file.suffix in (".json", ".jsonl", ".ndjson"):
            return result_table(json_values(file, encoding), columns)
    return read_table(file, columns.knows, encoding)
