"""Reads what a Python caller holds: a pandas, polars or Dask frame, records or responses."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import polars as pl
from dask.delayed import Delayed

from dask_seqclust.files.chunks import Chunk
from dask_seqclust.runtime.feed import Portion, map_chunks
from dask_seqclust.runtime.tasks import TaskGroup, keep
from dask_seqclust.snippets.read.chunk_tables import ChunkReader
from dask_seqclust.snippets.read.queries import USUAL_BYTES, compact
from dask_seqclust.snippets.read.rows import Excerpt

FRAME_ROWS = 20_000  # in a chunk


def is_frame(given: Any) -> bool:
    if isinstance(given, list | tuple):
        return bool(given) and isinstance(given[0], dict)
    return isinstance(given, dict | pl.LazyFrame) or hasattr(given, "columns")


def is_dask_frame(given: Any) -> bool:
    return hasattr(given, "to_delayed") and hasattr(given, "columns")


def frame_reading(name: str, frame: Any, reader: ChunkReader) -> Callable[[], list[Delayed]]:
    if is_dask_frame(frame):
        return partial(_read_partitions, name, frame, reader.sniffed(_partition_tops(frame)))
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    elif isinstance(frame, dict | tuple):
        frame = [frame] if isinstance(frame, dict) else list(frame)
    load = partial(_chunks, frame)
    return partial(map_chunks, name, [Portion(reader.sniffed(load()), load, on_client=True)])


def _chunks(frame: Any) -> Iterator[Chunk]:
    for start in range(0, max(len(frame), 1), FRAME_ROWS):
        part = getattr(frame, "iloc", frame)[start : start + FRAME_ROWS]
        part = compact(part) if isinstance(part, pl.DataFrame) else part
        yield Chunk(part, start, USUAL_BYTES * len(part))


def _partition_tops(frame: Any) -> Iterator[Chunk]:
    tops = frame.map_partitions(lambda part: part.head(FRAME_ROWS))
    return (Chunk(top.compute(), 0, 0) for top in tops.partitions)


def _read_partitions(name: str, frame: Any, reader: ChunkReader) -> list[Delayed]:
    group, parts = TaskGroup(name), frame.to_delayed()
    return keep([group.call(_read_partition, reader, part) for part in parts], wait=False)


def _read_partition(reader: ChunkReader, part: Any) -> list[Excerpt]:
    return [reader(Chunk(part, 0, 0))]
