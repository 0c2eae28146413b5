"""Cuts the queries, where they lie on the workers, into the parts that tasks cluster."""

from dataclasses import dataclass

import polars as pl
from dask.delayed import Delayed

from dask_seqclust.runtime.tasks import TaskGroup, gather, thread_count
from dask_seqclust.snippets.read.graph import QueryBlocks, read_blocks
from dask_seqclust.snippets.read.inputs import StartReading
from dask_seqclust.snippets.read.queries import Queries

BatchInput = Queries | StartReading

# Results in a task: enough to outweigh the task's own cost, few enough for workers to end together.
TASK_RESULTS = (1_000, 5_000)
TASKS_A_THREAD = 32


@dataclass(frozen=True)
class Part:
    """Neighbouring queries of a block. `fault` is the first, if all of them have one."""

    block: int
    start: int
    queries: int
    results: int
    weight: int
    labelled: int
    fewest_results: int
    fault: str | None

    @property
    def rows(self) -> slice:
        return slice(self.start, self.start + self.queries)


@dataclass(frozen=True)
class Spread:
    blocks: list[Delayed]
    parts: list[Part]
    notes: tuple[str, ...]


def blocks_of(source: BatchInput) -> QueryBlocks:
    if isinstance(source, Queries):
        held = TaskGroup("hold-queries").share(source)
        return QueryBlocks([held], sum(source.sizes), source.notes)
    return read_blocks(source)


def spread(source: BatchInput, methods: int) -> Spread:
    """Call it within `surviving`."""
    found, (fewest, most) = blocks_of(source), TASK_RESULTS
    share = found.rows * methods // (TASKS_A_THREAD * thread_count())
    weight = max(min(max(share, fewest), most) // methods, 1)
    group = TaskGroup("cut-queries")
    cuts = [group.call(_cut, block, at, weight) for at, block in enumerate(found.blocks)]
    parts = [part for some in gather(cuts, "Grouping by query") for part in some]
    return Spread(found.blocks, parts, found.notes)


def _cut(queries: Queries, block: int, weight: int) -> list[Part]:
    results, error = pl.col("id").list.len(), pl.col("error")
    table = queries.table.with_row_index("start").with_columns(weight=queries.weights)
    before = pl.col("weight").cum_sum() - pl.col("weight")
    parts = table.group_by(part=before // weight, maintain_order=True).agg(
        pl.col("start").first(),
        pl.col("weight").sum(),
        queries=pl.len(),
        results=results.sum(),
        labelled=pl.col("gold").list.eval(pl.element().list.len() > 0).list.sum().sum(),
        fewest_results=results.min(),
        fault=pl.when(error.is_not_null().all()).then(error.first()),
    )
    return [Part(block, **row) for row in parts.drop("part").iter_rows(named=True)]
