"""Gets the chunks of an input to the workers, whether or not they see the client's files."""

import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from dask.delayed import Delayed

from dask_seqclust.errors import JobError
from dask_seqclust.files import chunks, parquet
from dask_seqclust.files.chunks import Chunk, Cutting
from dask_seqclust.files.sources import Source
from dask_seqclust.runtime import progress
from dask_seqclust.runtime.tasks import TaskGroup, current_client, keep, thread_count

T = TypeVar("T")
_ATTEMPTS = 5
_SMALL_BYTES = 2**20  # travels inside its task


@dataclass(frozen=True)
class Portion:
    """Chunks to be put through `function`, and whether only the client can `load` them."""

    function: Callable[[Chunk], Any]
    load: Callable[[], Iterable[Chunk]]
    size: int = 0
    on_client: bool = False


@dataclass(frozen=True)
class _Load:
    """The work of one task."""

    portions: Sequence[Portion]

    def __sizeof__(self) -> int:
        return sum(portion.size for portion in self.portions)


def text_portions(
    function: Callable[[Chunk], Any], source: Source, cutting: Cutting
) -> list[Portion]:
    """Workers read a URL, and a large file that they all see, side by side where it can be cut."""
    size, step = source.size or 0, chunks.CHUNK_BYTES
    divisible = (
        size > step and cutting.anywhere and source.seekable and b"\n" in source.read(step // 8)
    )
    if divisible and workers_reach(source):
        return [
            Portion(function, partial(chunks.range_chunks, source, cutting, at, at + step), step)
            for at in range(0, size, step)
        ]
    load = partial(chunks.stream_chunks, source, cutting)
    return [Portion(function, load, size * (10 if source.packed else 1), not source.remote)]


def parquet_portions(
    function: Callable[[Chunk], Any], source: Source, columns: Sequence[str] | None
) -> list[Portion]:
    """Workers that can reach a file read its row groups side by side."""
    load = partial(parquet.span_chunks, source, columns)
    spans = parquet.spans(source) if source.seekable else []
    if len(spans) > 1 and workers_reach(source):
        return [Portion(function, partial(load, at), chunks.ROW_BYTES * at.rows) for at in spans]
    return [Portion(function, load, 5 * (source.size or 0), not source.remote)]


def workers_reach(source: Source) -> bool:
    return source.remote or _workers_see(source.location)


def map_chunks(name: str, portions: Iterable[Portion]) -> list[Delayed]:
    """Start tasks that each give a list of results. Together they are in the input's order.

    Call it within `surviving`. Neither client nor scheduler holds more than a few chunks.
    """
    group, client, window = TaskGroup(name), current_client(), 2 * thread_count()
    tasks: list[Delayed] = []
    travelling: deque[Delayed] = deque()
    for load in _loads(portions):
        if sum(part.size for part in load.portions if part.on_client) < _SMALL_BYTES:
            tasks.append(group.call(_run, load))
            continue
        # Inside a task, the chunk would stay on the scheduler for as long as its result does.
        sent = client.scatter(load, hash=False) if client and client.nthreads() else load
        tasks += keep([group.call(_run, sent)], wait=False)
        travelling.append(tasks[-1])
        if len(travelling) > window:
            keep([travelling.popleft()])
    return keep(tasks, wait=False)


def surviving(work: Callable[[], T]) -> T:
    """Do `work` again if a worker dies with chunks that the client sent, which Dask cannot redo."""
    for _ in range(_ATTEMPTS):
        try:
            return work()
        except (CancelledError, OSError):
            client = current_client()
            if client is None or client.status != "running":
                raise
            progress.say("A worker was lost with part of the input; reading it again.")
    raise JobError(f"workers were lost in each of {_ATTEMPTS} attempts to read; see their logs")


def _loads(portions: Iterable[Portion]) -> Iterator[_Load]:
    """Small portions are joined, so that many small files make few tasks."""
    joined: list[Portion] = []
    size = 0
    for portion in portions:
        for part in _loaded(portion) if portion.on_client else [portion]:
            joined.append(part)
            size += part.size
            if size >= chunks.CHUNK_BYTES // 2:
                yield _Load(joined)
                joined, size = [], 0
    if joined:
        yield _Load(joined)


def _loaded(portion: Portion) -> Iterator[Portion]:
    for chunk in portion.load():
        yield Portion(portion.function, partial(list, [chunk]), chunk.size, on_client=True)


def _run(load: _Load) -> list[Any]:
    return [portion.function(chunk) for portion in load.portions for chunk in portion.load()]


def _workers_see(path: str) -> bool:
    client = current_client()
    if client is None:
        return True
    seen = client.run(_fingerprint, path, on_error="return")
    return set(seen.values()) == {_fingerprint(path)}


def _fingerprint(path: str) -> tuple[int, int] | None:
    """Tells a file from another at the same path, yet stays the same while a log grows."""
    try:
        with Path(path).open("rb") as file:
            return Path(path).stat().st_ino, zlib.crc32(file.read(2**16))
    except OSError:
        return None
