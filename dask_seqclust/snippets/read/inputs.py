"""Turns what the user gives into inputs, and those into tasks that read them."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

import polars as pl
from dask.delayed import Delayed

from dask_seqclust.files import chunks, parquet
from dask_seqclust.files.chunks import Chunk, Cutting
from dask_seqclust.files.sources import Source, find_sources
from dask_seqclust.files.tables import binary_kind
from dask_seqclust.runtime import feed
from dask_seqclust.runtime.feed import Portion
from dask_seqclust.runtime.tasks import TaskGroup, keep
from dask_seqclust.snippets.read import chunk_tables
from dask_seqclust.snippets.read.chunk_tables import ChunkReader
from dask_seqclust.snippets.read.formats import cutting
from dask_seqclust.snippets.read.formats.json_text import has_a_value_a_line, split_json
from dask_seqclust.snippets.read.formats.xml_text import declared_encoding, split_xml
from dask_seqclust.snippets.read.four_files import read_four_files, split_data_sets, stem
from dask_seqclust.snippets.read.queries import compact
from dask_seqclust.snippets.read.rows import Excerpt, Origin

# Paths, globs or URLs; or a pandas, polars or Dask frame; or records or responses.
QuerySource: TypeAlias = Any
# Starts tasks that each give a list of excerpts. Together they are in the input's order.
StartReading = Callable[[], list[Delayed]]

TASK_NAME = "read-results"
FRAME_ROWS = 50_000  # in a chunk
_ROW_BYTES = 300


@dataclass(frozen=True)
class ReadingOptions:
    """`query` is what was searched for, where the input does not say.

    `columns` maps roles, such as "snippet", to the columns that are not found by themselves.
    """

    query: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None

    def origin(self, name: str, fallback_query: str) -> Origin:
        return Origin(name, self.query or fallback_query, self.query or "")

    def frame_reader(self) -> ChunkReader:
        origin = self.origin("the table", "results")
        return ChunkReader(chunk_tables.from_frame, origin, self.columns)


@dataclass(frozen=True)
class _ChunkedInput:
    """`load` gives all chunks in turn. `portions` lets workers share them, where they can."""

    reader: ChunkReader
    load: Callable[[], Iterable[Chunk]]
    portions: Callable[[ChunkReader], list[Portion]]

    def sniffed(self) -> "_ChunkedInput":
        """With the columns of its first chunk, so that all chunks are read alike."""
        reader = self.reader
        for chunk in self.load():
            if reader.form is chunk_tables.from_delimited and not reader.header:
                reader = replace(reader, header=reader.find_header(chunk))
            if any((roles := reader.roles_in(reader.form(reader, chunk))).values()):
                return replace(self, reader=replace(reader, roles=roles))
        return self


def find_inputs(given: QuerySource, options: ReadingOptions) -> StartReading:
    """Looks at the start of the input, and refuses what cannot be read, without a cluster."""
    if is_dask_frame(given):
        parts = partial(_partition_chunks, given)
        reader = _ChunkedInput(options.frame_reader(), parts, lambda _: []).sniffed().reader
        return partial(_read_partitions, given, reader)
    whole: list[Portion] = []
    if (frame := _as_frame(given)) is not None:
        load = partial(_frame_chunks, frame)
        inputs = [
            _ChunkedInput(
                options.frame_reader(), load, lambda r: [Portion(r, load, 0, True)]
            ).sniffed()
        ]
    else:
        data_sets, files = split_data_sets(find_sources(given))
        for data_set in data_sets:
            load = partial(read_four_files, data_set, options.encoding)
            size = data_set["results"].size or 0
            whole.append(Portion(_content, load, size, not data_set["results"].remote))
        inputs = list(_file_inputs(files, options))
    return lambda: feed.map_chunks(
        TASK_NAME, [*whole, *(part for one in inputs for part in one.portions(one.reader))]
    )


def is_dask_frame(given: QuerySource) -> bool:
    return hasattr(given, "to_delayed") and hasattr(given, "columns")


def _as_frame(given: QuerySource) -> Any:
    if isinstance(given, pl.LazyFrame):
        return given.collect()
    if isinstance(given, dict):
        return [given]
    if isinstance(given, list | tuple):
        return list(given) if given and isinstance(given[0], dict) else None
    return given if not isinstance(given, str | os.PathLike) and hasattr(given, "columns") else None


def _file_inputs(files: list[Source], options: ReadingOptions) -> Iterator[_ChunkedInput]:
    stems = Counter(map(stem, files))
    for file in files:
        origin = options.origin(file.name, stem(file) if stems[stem(file)] == 1 else file.name)
        found = _file_input(file, origin, options)
        # A file of one chunk needs no look ahead, but the first shows most mistakes early.
        is_small = (
            not (file.packed or binary_kind(file)) and (file.size or 2**60) < chunks.CHUNK_BYTES
        )
        yield found if is_small and file is not files[0] else found.sniffed()


def _file_input(file: Source, origin: Origin, options: ReadingOptions) -> _ChunkedInput:
    reader = partial(ChunkReader, origin=origin, given=options.columns)
    if (kind := binary_kind(file)) == "Parquet":
        return _streamed(reader(chunk_tables.from_frame), file, partial(_parquet_chunks, file))
    if kind == "Excel":
        return _streamed(reader(chunk_tables.from_workbook), file, partial(_workbook_chunks, file))

    head = file.read(cutting.HEAD_BYTES)
    start = head.lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")  # in any UTF
    encoding = cutting.fixed_encoding(file, head, options.encoding or declared_encoding(head))
    if start.startswith(b"<"):
        form, split = chunk_tables.from_xml, split_xml
    elif start.startswith((b"{", b"[")) or file.suffix in (".json", ".jsonl", ".ndjson"):
        form, split = chunk_tables.from_json, split_json
        if has_a_value_a_line(file):
            return _in_lines(
                reader(form), file, Cutting(encoding, max_line=cutting.MAX_RECORD_BYTES)
            )
    else:
        rows = Cutting(encoding, quoted=True, max_line=cutting.MAX_ROW_BYTES)
        return _in_lines(reader(chunk_tables.from_delimited), file, rows)
    load = partial(cutting.record_chunks, file, encoding, split)
    return _streamed(reader(form, encoding=encoding), file, load)


def _in_lines(reader: ChunkReader, file: Source, lines: Cutting) -> _ChunkedInput:
    return _ChunkedInput(
        replace(reader, encoding=lines.encoding),
        partial(chunks.stream_chunks, file, lines),
        partial(feed.text_portions, source=file, cutting=lines),
    )


def _streamed(
    reader: ChunkReader, file: Source, load: Callable[[], Iterable[Chunk]]
) -> _ChunkedInput:
    return _ChunkedInput(
        reader, load, lambda read: [Portion(read, load, file.size or 0, not file.remote)]
    )


def _parquet_chunks(file: Source) -> Iterator[Chunk]:
    return (Chunk(rows, 0, _ROW_BYTES * len(rows)) for rows in parquet.batches(file))


def _workbook_chunks(file: Source) -> Iterator[Chunk]:
    yield Chunk(file, 0, file.size or 0)


def _frame_chunks(frame: Any) -> Iterator[Chunk]:
    for start in range(0, max(len(frame), 1), FRAME_ROWS):
        part = getattr(frame, "iloc", frame)[start : start + FRAME_ROWS]
        part = compact(part) if isinstance(part, pl.DataFrame) else part
        yield Chunk(part, start, _ROW_BYTES * len(part))


def _partition_chunks(frame: Any) -> Iterator[Chunk]:
    for top in frame.map_partitions(
        lambda part: part.head(FRAME_ROWS), meta=frame._meta
    ).partitions:
        yield Chunk(top.compute(), 0, 0)


def _read_partitions(frame: Any, reader: ChunkReader) -> list[Delayed]:
    group = TaskGroup(TASK_NAME)
    return keep(
        [group.call(_read_partition, reader, part) for part in frame.to_delayed()], wait=False
    )


def _read_partition(reader: ChunkReader, part: Any) -> list[Excerpt]:
    return [reader(Chunk(part, 0, 0))]


def _content(chunk: Chunk) -> Any:
    return chunk.data
