"""Lays the blocks of distinct sessions out as a square of distances, in the order of the input."""

from collections.abc import Callable, Mapping
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, cast

import dask.array as da
import numpy as np
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import DataNode, List, Task, TaskRef
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import kernel
from dask_seqclust.runtime.tasks import TaskGroup
from dask_seqclust.sessions.align.counts import (
    Counts,
    Distances,
    Table,
    row_distances,
    transpose_into,
    transpose_rows,
)
from dask_seqclust.sessions.matrix.block import Block
from dask_seqclust.sessions.matrix.layout import Pair, Tiling
from dask_seqclust.sessions.ragged import Indices

_CHUNK_ENTRIES = 2**25  # 128 MiB
_WHOLE_ENTRIES = 2**27  # 512 MiB
_BATCH = 16
_MOST_ROW_CHUNKS = 128  # each takes a task for every strip


class _OneChunk(da.Array):
    """Its chunk is made afresh for each computation, so `compute` need not copy it.

    The copy would double the memory, and take as long as the alignments.
    """

    def __dask_postcompute__(self) -> tuple[Any, tuple[()]]:
        return _only_chunk, ()


def _only_chunk(chunks: list[list[Distances]]) -> Distances:
    return chunks[0][0]


class _Rows(NamedTuple):
    """One strip's share of a chunk: `counts[sources[i]]` is the chunk's row `targets[i]`."""

    counts: Counts
    lengths: Distances
    sources: Indices
    targets: Indices


def strip_tasks(layout: Tiling, blocks: Mapping[Pair, Delayed]) -> list[Delayed]:
    """For each strip, a task for its counts against all distinct sessions."""
    join, strips = TaskGroup("join-strip"), range(len(layout.strips))
    return [
        join.call(_join_strip, at, [blocks[min(at, other), max(at, other)] for other in strips])
        for at in strips
    ]


def assemble(
    layout: Tiling, strips: list[Delayed], rows: Indices, conversion: int, streamed: bool
) -> da.Array:
    """Entry `(i, j)` is the distance between the distinct sessions `rows[i]` and `rows[j]`.

    A matrix that is to be `streamed` has small chunks even if it would fit in one.
    """
    picked, chunk, known = (
        TaskGroup(name).name for name in ("pick-rows", "distances", "send-order")
    )
    whole = not streamed and len(rows) ** 2 <= _WHOLE_ENTRIES
    entries = _WHOLE_ENTRIES if whole else _CHUNK_ENTRIES
    height = max(entries // len(rows), -(-len(rows) // _MOST_ROW_CHUNKS))
    tops, lefts = ([*range(0, len(rows), step), len(rows)] for step in (height, entries // height))
    graph: dict[Any, Any] = {}

    def add(key: Any, function: Any, *args: Any) -> TaskRef:
        graph[key] = Task(key, function, *args) if function else DataNode(key, *args)
        return TaskRef(key)

    lengths = add((known, 0, 0), None, layout.lengths.astype(np.float32))
    joined = [TaskRef(strip.key) for strip in strips]
    columns = [
        add((known, 1, j), None, rows[left:right].astype(np.uint32))
        for j, (left, right) in enumerate(pairwise(lefts))
    ]
    for i, (top, bottom) in enumerate(pairwise(tops)):
        wanted = add((known, 2, i), None, rows[top:bottom])
        parts = [
            add((picked, i, strip), _pick_rows, joined[strip], layout.edges[strip], wanted, lengths)
            for strip in np.unique(
                np.searchsorted(layout.edges, rows[top:bottom], "right") - 1
            ).tolist()
        ]
        for j, order in enumerate(columns):
            add((chunk, i, j), _chunk, List(*parts), order, lengths, conversion)
    layers = HighLevelGraph.from_collections(chunk, graph, cast(Any, strips))
    chunks = tuple(tuple(np.diff(edges).tolist()) for edges in (tops, lefts))
    kind: Callable[..., da.Array] = _OneChunk if whole else da.Array
    return kind(layers, chunk, chunks, meta=np.empty((0, 0), np.float32))


def _join_strip(strip: int, blocks: list[Block]) -> Counts:
    height = blocks[strip].height
    widths = [block.width if at <= strip else block.height for at, block in enumerate(blocks)]
    counts = np.empty((height, sum(widths)), np.result_type(*(b.data.dtype for b in blocks)))
    for at, (block, left) in enumerate(zip(blocks, accumulate(widths, initial=0), strict=False)):
        if at <= strip:
            block.unpack_into(counts, left)
        else:
            transpose_into(block.unpacked(), counts, left)
    return counts


def _pick_rows(counts: Counts, start: int, wanted: Indices, lengths: Distances) -> _Rows:
    targets = np.flatnonzero((wanted >= start) & (wanted < start + len(counts)))
    distinct, sources = np.unique(wanted[targets], return_inverse=True)
    counts = counts if len(distinct) == len(counts) else counts[distinct - start]
    return _Rows(counts, lengths[distinct], sources, targets)


def _chunk(parts: list[_Rows], columns: Any, lengths: Distances, conversion: int) -> Distances:
    out = np.empty((sum(len(part.targets) for part in parts), len(columns)), np.float32)
    columns = _widened(columns.astype(np.int64))
    for part in parts:
        counts, sources = _widened(part.counts), np.resize(part.sources, len(part.sources) + _BATCH)
        turned = np.empty((counts.shape[1], _BATCH), counts.dtype)
        picked = np.empty((_BATCH, len(columns)), counts.dtype)
        batch = Table.of(picked, np.zeros(_BATCH), lengths[columns], conversion)
        _spread(part._replace(counts=counts, sources=sources), columns, turned, batch, out)
    return out


def _widened(rows: NDArray[Any]) -> NDArray[Any]:
    """With enough columns to be transposed."""
    width = rows.shape[-1]
    return rows if width >= _BATCH else rows.take(np.arange(_BATCH) % width, axis=-1)


@kernel("turned", "batch", "out")
def _spread(part: _Rows, columns: Indices, turned: Counts, batch: Table, out: Distances) -> None:
    """To pick columns one by one takes longer than to transpose, and pick rows on the way back."""
    for top in range(0, len(part.targets), _BATCH):
        transpose_rows(part.counts, part.sources[top : top + _BATCH], turned, 0)
        transpose_rows(turned, columns, batch.counts, 0)
        for row, target in enumerate(part.targets[top : top + _BATCH]):
            batch.lengths[row] = part.lengths[part.sources[top + row]]
            row_distances(batch, row, out[target])
