"""Turns what the user gives into inputs, and those into tasks that read them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from typing import Any, TypeAlias

from dask.delayed import Delayed

from dask_seqclust.files import chunks, parquet
from dask_seqclust.files.chunks import Chunk, Cutting
from dask_seqclust.files.sources import Source, find_sources
from dask_seqclust.files.tables import binary_kind, excel_rows
from dask_seqclust.runtime import feed
from dask_seqclust.runtime.feed import Portion
from dask_seqclust.snippets.read import chunk_tables
from dask_seqclust.snippets.read.chunk_tables import ChunkReader
from dask_seqclust.snippets.read.fields.roles import is_known
from dask_seqclust.snippets.read.formats import cutting
from dask_seqclust.snippets.read.formats.json_text import has_a_value_a_line, split_json
from dask_seqclust.snippets.read.formats.xml_text import declared_encoding, split_xml
from dask_seqclust.snippets.read.four_files import DataSet, read_four_files, split_data_sets, stem
from dask_seqclust.snippets.read.frames import frame_reading, is_frame
from dask_seqclust.snippets.read.rows import Origin

# Paths, globs or URLs; or a pandas, polars or Dask frame; or records or responses.
QuerySource: TypeAlias = Any
# Starts tasks that each give a list of excerpts. Together they are in the input's order.
StartReading = Callable[[], list[Delayed]]

TASK_NAME = "read-results"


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
class _ChunkedFile:
    """`load` gives all chunks in turn. `share` lets workers load them side by side, if they can."""

    file: Source
    reader: ChunkReader
    load: Callable[[], Iterable[Chunk]]
    share: Callable[[ChunkReader], list[Portion]] | None = None

    def portions(self) -> list[Portion]:
        if self.share:
            return self.share(self.reader)
        return [Portion(self.reader, self.load, self.file.size or 0, not self.file.remote)]

    def sniffed(self) -> "_ChunkedFile":
        return replace(self, reader=self.reader.sniffed(self.load()))


def find_inputs(given: QuerySource, options: ReadingOptions) -> StartReading:
    """Looks at the start of the input, and refuses what cannot be read, without a cluster."""
    if is_frame(given):
        return frame_reading(TASK_NAME, given, options.frame_reader())
    data_sets, files = split_data_sets(find_sources(given))
    whole = [_data_set_portion(data_set, options.encoding) for data_set in data_sets]
    stems = Counter(map(stem, files))
    found: list[_ChunkedFile] = []
    for file in files:
        origin = options.origin(file.name, stem(file) if stems[stem(file)] == 1 else file.name)
        chunked = _chunked(file, origin, options)
        # A file of one chunk needs no look ahead, but the first shows most mistakes early.
        found.append(chunked if found and _is_one_chunk(file) else chunked.sniffed())
    return partial(_read_files, whole, found)


def _read_files(whole: list[Portion], files: list[_ChunkedFile]) -> list[Delayed]:
    return feed.map_chunks(TASK_NAME, whole + [one for file in files for one in file.portions()])


def _data_set_portion(files: DataSet, encoding: str | None) -> Portion:
    results, load = files["results"], partial(read_four_files, files, encoding)
    return Portion(attrgetter("data"), load, results.size or 0, not results.remote)


def _is_one_chunk(file: Source) -> bool:
    return not (file.packed or binary_kind(file)) and 0 < (file.size or 0) < chunks.CHUNK_BYTES


def _chunked(file: Source, origin: Origin, options: ReadingOptions) -> _ChunkedFile:
    if kind := binary_kind(file):
        reader = ChunkReader(chunk_tables.from_frame, origin, options.columns)
        if kind == "Excel":
            reader = replace(reader, form=chunk_tables.from_sheet)
            return _ChunkedFile(file, reader, partial(_sheet_chunks, file, options.columns))
        share = partial(feed.parquet_portions, source=file, columns=None)
        return _ChunkedFile(file, reader, partial(parquet.span_chunks, file, None), share)

    head = file.read(cutting.HEAD_BYTES)
    encoding = cutting.fixed_encoding(file, head, options.encoding or declared_encoding(head))
    start = head.lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")  # in any UTF
    reader = ChunkReader(chunk_tables.from_json, origin, options.columns, encoding)
    if start.startswith(b"<"):
        return _in_records(file, replace(reader, form=chunk_tables.from_xml), split_xml)
    if not start.startswith((b"{", b"[")) and file.suffix not in (".json", ".jsonl", ".ndjson"):
        rows = Cutting(encoding, quoted=True, max_line=cutting.MAX_ROW_BYTES)
        return _in_lines(file, replace(reader, form=chunk_tables.from_delimited), rows)
    if has_a_value_a_line(file):
        return _in_lines(file, reader, Cutting(encoding, max_line=cutting.MAX_RECORD_BYTES))
    return _in_records(file, reader, split_json)


def _in_lines(file: Source, reader: ChunkReader, lines: Cutting) -> _ChunkedFile:
    share = partial(feed.text_portions, source=file, cutting=lines)
    return _ChunkedFile(file, reader, partial(chunks.stream_chunks, file, lines), share)


def _in_records(file: Source, reader: ChunkReader, split: cutting.Split) -> _ChunkedFile:
    return _ChunkedFile(file, reader, partial(cutting.record_chunks, file, reader.encoding, split))


def _sheet_chunks(file: Source, given: Mapping[str, str]) -> Iterator[Chunk]:
    rows = excel_rows(file, partial(is_known, given=given))
    yield Chunk(rows, 0, int(rows.estimated_size()))
