"""Reads on the workers, and brings each query's rows together there.

The queries end up in blocks, in order of first appearance. The client sees only counts.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl
from dask.delayed import Delayed

from dask_seqclust.errors import InputError
from dask_seqclust.runtime import progress
from dask_seqclust.runtime.tasks import TaskGroup, gather, keep
from dask_seqclust.snippets.read.inputs import StartReading
from dask_seqclust.snippets.read.queries import Queries, compact
from dask_seqclust.snippets.read.rows import Excerpt, Origin, Survey

BLOCK_ROWS = 40_000
# Rows in no order go from every chunk to every block. Blocks grow to keep such moves this few.
MOST_MOVES = 20_000


@dataclass(frozen=True)
class QueryBlocks:
    """Tasks that each hold `Queries`. `notes` say how the input was understood."""

    blocks: list[Delayed]
    rows: int
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _SizedFrame:
    """A frame whose size Dask can see, so that it spills in time."""

    frame: pl.DataFrame = field(repr=False)

    def __sizeof__(self) -> int:
        return int(self.frame.estimated_size())


def read_blocks(start_reading: StartReading) -> QueryBlocks:
    """Call it within `surviving`."""
    group = TaskGroup("group-queries")
    with progress.stage("Reading results"):
        read = start_reading()
        surveys = gather([group.call(_surveys, task) for task in read], "Chunks")
    totals: dict[Origin, Survey] = {}
    earlier = [[_count_in(totals, one) for one in some] for some in surveys]
    if empty := [origin.name for origin, total in totals.items() if not total.rows]:
        raise InputError(f"{empty[0]}: holds no search results")

    calls = (
        group.call(_settled, task, [(one, totals[one.origin]) for one in before])
        for task, before in zip(read, earlier, strict=True)
    )
    chunks = keep(list(calls), wait=False)
    sizes = [group.call(_sizes, chunk, at) for at, chunk in enumerate(chunks)]
    [plan] = keep([group.call(_plan, sizes, BLOCK_ROWS)], wait=False)
    [(sources, lookalikes)] = gather([group.call(_outline, plan)], "Grouping by query")
    dealt = [group.call(_dealt, chunk, at, plan) for at, chunk in enumerate(chunks)]
    blocks = [
        group.call(_block, [group.call(dict.get, dealt[at], block) for at in some])
        for block, some in sources.items()
    ]
    notes = [note for some in surveys for one in some for note in one.notes]
    if any(_lacks_query(total) for total in totals.values()):
        notes.append("The input names no query; --query gives its words")
    rows = sum(total.rows for total in totals.values())
    return QueryBlocks(keep(blocks, wait=False), rows, (*dict.fromkeys(notes), *lookalikes))


def _count_in(totals: dict[Origin, Survey], survey: Survey) -> Survey:
    """Adds `survey` to its input's total, and gives what that was before."""
    before = totals.get(survey.origin, Survey(survey.origin))
    counts = (name for name, value in vars(survey).items() if isinstance(value, int))
    sums = {name: getattr(before, name) + getattr(survey, name) for name in counts}
    totals[survey.origin] = replace(before, **sums)
    return before


def _lacks_query(total: Survey) -> bool:
    unnamed = total.unnamed_responses or (total.unnamed_rows and not total.named_rows)
    return bool(unnamed) and not total.origin.terms


def _surveys(excerpts: list[Excerpt]) -> list[Survey]:
    return [excerpt.survey for excerpt in excerpts]


def _settled(excerpts: list[Excerpt], places: Sequence[tuple[Survey, Survey]]) -> _SizedFrame:
    frames = (one.settled(*place) for one, place in zip(excerpts, places, strict=True))
    return _SizedFrame(pl.concat(frames))


def _sizes(rows: _SizedFrame, chunk: int) -> _SizedFrame:
    sizes = rows.frame.group_by("query", maintain_order=True).len()
    return _SizedFrame(compact(sizes.with_columns(chunk=pl.lit(chunk, pl.Int32))))


def _plan(sizes: list[_SizedFrame], block_rows: int) -> _SizedFrame:
    """The block of each query of each chunk."""
    found = pl.concat(some.frame for some in sizes)
    queries = found.group_by("query", maintain_order=True).agg(pl.col("len").cast(pl.Int64).sum())
    while True:
        block = (pl.col("len").cum_sum() - pl.col("len")) // block_rows
        plan = found.drop("len").join(
            queries.select("query", block=block), on="query", maintain_order="left"
        )
        if plan.n_unique(["chunk", "block"]) <= max(
            MOST_MOVES, 2 * len(sizes) + plan["block"].n_unique()
        ):
            return _SizedFrame(plan)
        block_rows *= 2


def _outline(plan: _SizedFrame) -> tuple[dict[int, list[int]], tuple[str, ...]]:
    """The chunks that each block draws on, and a note on names that look alike."""
    sources = defaultdict(list)
    for block, chunk in plan.frame.select("block", "chunk").unique().sort(pl.all()).iter_rows():
        sources[block].append(chunk)
    return sources, _lookalikes(plan.frame["query"].unique(maintain_order=True))


def _lookalikes(names: pl.Series) -> tuple[str, ...]:
    """Whether "US" is the query "us" cannot be told, so the user hears of it."""
    loose = names.str.normalize("NFKC").str.to_lowercase().str.strip_chars(".")
    alike = names.filter(loose.is_in(loose.filter(loose.is_duplicated()).head(1).to_list()))
    note = '"{}" and "{}" are read as two queries; spell them alike if they are one'
    return (note.format(*alike),) if len(alike) else ()


def _dealt(rows: _SizedFrame, chunk: int, plan: _SizedFrame) -> dict[int, _SizedFrame]:
    blocks = plan.frame.filter(chunk=chunk).drop("chunk")
    placed = rows.frame.join(blocks, on="query", maintain_order="left")
    pieces = placed.partition_by("block", as_dict=True, include_key=False)
    return {block: _SizedFrame(compact(piece)) for (block,), piece in pieces.items()}


def _block(pieces: list[_SizedFrame]) -> Queries:
    return Queries.from_rows(pl.concat(piece.frame for piece in pieces))
