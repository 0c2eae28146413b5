"""Turns what `read_sessions` is given into inputs, and those into tasks."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import polars as pl
from dask.delayed import Delayed

from dask_seqclust.errors import InputError
from dask_seqclust.files import chunks, documents, parquet, tables
from dask_seqclust.files.chunks import Chunk
from dask_seqclust.files.columns import matching
from dask_seqclust.files.sources import Source, find_sources
from dask_seqclust.runtime import feed
from dask_seqclust.runtime.tasks import TaskGroup, keep
from dask_seqclust.sessions.read.fields import columns
from dask_seqclust.sessions.read.fields.origins import ROLE_BEHIND
from dask_seqclust.sessions.read.formats import RECOGNISERS
from dask_seqclust.sessions.read.formats.headerless import header_apart
from dask_seqclust.sessions.read.formats.opening import SAMPLE_ROWS, Opening, UnknownFormatError
from dask_seqclust.sessions.read.formats.own_output import left_out, without_results
from dask_seqclust.sessions.read.layout import Layout
from dask_seqclust.sessions.read.options import Options

_PARTITION_ROWS = 2**28  # stands in for the unknown length of a Dask frame's partition
_RECORDS = 10_000  # of a document, held at once
_PREVIEW_BYTES = 2**21
_HEAD_BYTES = 2**18
_LONG_HEAD_BYTES = 2**23  # for a log that opens with a flood of messages
Reader = Callable[[Chunk], Any]


@dataclass(frozen=True)
class Input:
    """A layout, with a source to be read or else a frame at hand."""

    layout: Layout
    source: Source | None = None
    frame: Any = None
    start_only: bool = False


def find_inputs(given: Any, options: Options) -> list[Input]:
    if isinstance(given, pl.LazyFrame) or hasattr(given, "columns"):
        return [_frame_input(given, options)]
    first = given[0] if isinstance(given, list | tuple) and given else None
    if isinstance(first, dict | list | tuple):
        return [_frame_input(list(map(_as_record, given)), options)]
    named = list(given) if isinstance(first, Source) else find_sources(given)
    sources = without_results(named)
    header, sources = header_apart(sources)
    with ThreadPoolExecutor(16 if sources[0].remote else 1) as pool:
        found = list(pool.map(partial(_sniffed, options=options, header=header), sources))
    outcomes = dict(zip(sources, found, strict=True))
    saved = [
        s for s, entry in outcomes.items() if isinstance(entry, Input) and entry.layout.grouped
    ]
    if any(isinstance(entry, Input) and not entry.layout.grouped for entry in found):
        outcomes = {source: entry for source, entry in outcomes.items() if source not in saved}
    first, *others = _of_one_kind(outcomes)
    notes = (*first.layout.notes, *left_out(sources if header else named, outcomes))
    return [replace(first, layout=replace(first.layout, notes=notes)), *others]


def _of_one_kind(outcomes: dict[Source, Input | InputError]) -> list[Input]:
    inputs = [entry for entry in outcomes.values() if isinstance(entry, Input)]
    if log := next((entry.layout for entry in inputs if _is_line_log(entry)), None):
        # Beside access logs, other text is an error log or a note. Its lines are still counted.
        return _oldest_first(
            [
                entry
                if isinstance(entry, Input) and not entry.layout.ready
                else Input(replace(log, name=source.name), source)
                for source, entry in outcomes.items()
            ]
        )
    for entry in outcomes.values():
        if isinstance(entry, InputError) and not (
            inputs and isinstance(entry, columns.NoRowsError)
        ):
            raise entry
    kinds = {(not e.layout.ready, e.layout.states, e.layout.join): e.layout for e in inputs}
    if len(kinds) > 1:
        one, other, *_ = kinds.values()
        raise InputError(
            f"{one.name} ({one.format}) and {other.name} ({other.format}) are of different kinds; "
            "read them apart"
        )
    return inputs


def start_reading(name: str, inputs: Sequence[Input], readers: Sequence[Reader]) -> list[Delayed]:
    """Tasks that each give a list: what an input's reader makes of some of its chunks."""
    if hasattr(frame := inputs[0].frame, "to_delayed"):
        group = TaskGroup(name)
        parts = enumerate(frame.to_delayed())
        return keep([group.call(_read_partition, readers[0], *part) for part in parts], wait=False)
    portions = (_portions(entry, reader) for entry, reader in zip(inputs, readers, strict=True))
    return feed.map_chunks(name, (portion for some in portions for portion in some))


def _sniffed(source: Source, options: Options, header: tuple[str, ...]) -> Input | InputError:
    try:
        return _sniff(source, options, header)
    except (UnknownFormatError, columns.NoRowsError) as error:
        return error
    except columns.MissingColumnError as error:
        if source.suffix in (".csv", ".tsv", ".xlsx", ".parquet"):
            raise
        return error


def _sniff(source: Source, options: Options, header: tuple[str, ...]) -> Input:
    def of_frame(frame: Any, format: str) -> Layout:
        return _layout(Opening.of_frame(frame, source.name, format, options))

    def of_text(size: int) -> Input:
        return Input(
            _layout(replace(Opening.of_text(source, size, options), header=header)), source
        )

    if (kind := tables.binary_kind(source)) == "Parquet":
        return Input(of_frame(parquet.top(source, SAMPLE_ROWS), kind), source)
    if kind == "Excel":
        sheet = tables.excel_rows(source, partial(columns.is_known, options=options))
        return Input(of_frame(sheet, "Excel workbook"), frame=sheet)
    if documents.is_json_document(head := source.read(_HEAD_BYTES)):
        load = partial(_json_records, encoding=options.encoding)
        layout = of_frame(list(islice(load(source), SAMPLE_ROWS)), "JSON")
        return Input(replace(layout, load=load), source)
    try:
        return of_text(_HEAD_BYTES)
    except (UnknownFormatError, columns.MissingColumnError):
        if len(head) < _HEAD_BYTES:
            raise
    return of_text(_LONG_HEAD_BYTES)


def _layout(opening: Opening) -> Layout:
    found = next(layout for recognise in RECOGNISERS if (layout := recognise(opening)))
    roles, name, wanted = dict(found.roles), found.name, opening.options.keep_columns
    if found.states:
        ids = {*roles.get("session", ()), *roles.get("visitor", ())}
        used = {*found.columns} - (ids - {"session", "visitor"})
        return replace(found, kept=columns.covariates(found.fields, used, name, opening.options))
    absent = (asked for asked in wanted if not matching([asked], found.fields))
    derived = tuple(asked for asked in absent if ROLE_BEHIND.get(asked) in roles)
    kept = columns.kept_columns(found.fields, roles, name, [w for w in wanted if w not in derived])
    if "source" not in derived:  # referrers are long, and slow to read
        roles.pop("referrer", None)
    return replace(found, roles=roles, kept=kept, derived=derived)


def _json_records(source: Source, encoding: str | None) -> Iterator[dict[str, Any]]:
    return map(_as_record, documents.json_items(source, encoding))


def _as_record(item: Any) -> dict[str, Any]:
    """An item is an event's fields, or a session's pages."""
    return item if isinstance(item, dict) else {"pages": item}


def _is_line_log(entry: Input) -> bool:
    layout = entry.layout
    return layout.log or (layout.records and layout.served and layout.shape is not None)


def _oldest_first(inputs: list[Input]) -> list[Input]:
    """Equal times keep file order, and access.log.2.gz was written before access.log.1."""

    def rotation(entry: Input) -> tuple[str, int]:
        parts = re.fullmatch(r"(.*?)(?:\.(\d{1,3}))?(?:\.(?:gz|bz2|xz))?", entry.layout.name)
        return (parts[1], -int(parts[2] or -1)) if parts else (entry.layout.name, 0)

    stems = {stem: at for at, (stem, _) in reversed(list(enumerate(map(rotation, inputs))))}
    return sorted(inputs, key=lambda entry: (stems[rotation(entry)[0]], rotation(entry)[1]))


def _frame_input(frame: Any, options: Options) -> Input:
    frame = top = frame.collect() if isinstance(frame, pl.LazyFrame) else frame
    if hasattr(frame, "to_delayed"):
        tops = (part.head(SAMPLE_ROWS) for part in frame.partitions)
        top = next((top for top in tops if len(top)), frame._meta)
    return Input(_layout(Opening.of_frame(top, "the frame", "data frame", options)), frame=frame)


def _portions(entry: Input, reader: Reader) -> list[feed.Portion]:
    layout, source = entry.layout, entry.source
    if entry.start_only:
        return [feed.Portion(reader, partial(_first_chunk, entry), on_client=True)]
    if source is None:
        return [feed.Portion(reader, partial(_frame_chunks, entry), on_client=True)]
    if layout.load:
        size = source.size or 0
        return [feed.Portion(reader, partial(_frame_chunks, entry), size, not source.remote)]
    if layout.shape is None:
        return feed.parquet_portions(reader, source, layout.outer_columns)
    return feed.text_portions(reader, source, layout.cutting)


def _frame_chunks(entry: Input) -> Iterator[Chunk]:
    start = 0
    for frame in _frames(entry):
        rows = tables.frame_rows(frame, entry.layout.outer_columns)
        for part in rows.iter_slices(chunks.BATCH_ROWS):
            part = part.with_columns(pl.col(tables.LINE) - part[0, tables.LINE])
            yield Chunk(part, start, chunks.ROW_BYTES * len(part))
            start += len(part)


def _frames(entry: Input) -> Iterator[Any]:
    if not (entry.source and entry.layout.load):
        return iter([entry.frame])
    records = entry.layout.load(entry.source)
    return iter(lambda: list(islice(records, _RECORDS)), [])


def _first_chunk(entry: Input) -> list[Chunk]:
    layout, source = entry.layout, entry.source
    if source is None or layout.load:
        return list(islice(_frame_chunks(entry), 1))
    if layout.shape is None:
        return [Chunk(parquet.top(source, _RECORDS), 0, 0)]
    opening = Opening.of_text(source, _PREVIEW_BYTES, Options(encoding=layout.cutting.encoding))
    return [Chunk(opening.head, 0, 0)]


def _read_partition(reader: Reader, number: int, frame: Any) -> list[Any]:
    return [reader(Chunk(frame, number * _PARTITION_ROWS, 0))]
