"""Turns a layout into tasks: one for each block."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from itertools import combinations_with_replacement, product

from dask.delayed import Delayed
from dask.utils import format_bytes

from dask_seqclust.errors import InputError
from dask_seqclust.runtime import progress
from dask_seqclust.runtime.capacity import capacity
from dask_seqclust.runtime.store import Store
from dask_seqclust.runtime.tasks import TaskGroup, even_shares, in_place, keep
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.align.pairs import align_groups
from dask_seqclust.sessions.matrix.block import Block, align_block
from dask_seqclust.sessions.matrix.layout import Pair, Tiling

Panel = dict[Pair, Block]
ALIGNING = "Aligning"


def check_room(layout: Tiling, advice: str, copies: int = 1) -> None:
    """Refuse a matrix that the workers' memory and disks cannot hold together."""
    needed = copies * layout.nbytes
    if needed < 2**26:  # asking the workers would take longer than the job
        return
    room = capacity()
    if needed > room.memory + room.disk:
        raise InputError(
            f"all pairs of {len(layout.lengths):,} distinct sessions take {format_bytes(needed)}, "
            f"but there is room for {format_bytes(room.memory)} in memory and "
            f"{format_bytes(room.disk)} on disk; {advice}"
        )


def beside(measure: Measure) -> AbstractContextManager[None]:
    """Within this, tasks run here if the measure is too heavy to go to the workers."""
    return in_place() if measure.metric.pairwise else nullcontext()


def announce_compilation() -> None:
    if not align_groups.is_cached:
        progress.say("Compiling the kernels for this machine. This happens once.")


def block_tasks(
    layout: Tiling, sessions: Delayed, measure: Measure, store: Store | None
) -> dict[Pair, Delayed]:
    """Dask queues tasks that all have the same input, and gives the next to whoever is free."""
    align, strips = TaskGroup("align-block"), layout.strips
    return {
        (i, j): align.call(align_block, sessions, strips[i], strips[j], measure, store)
        for i, j in layout.blocks
    }


def panel_tasks(layout: Tiling, blocks: Mapping[Pair, Delayed]) -> dict[Pair, Delayed]:
    """Each brings a panel's blocks together on one worker, where they then stay."""
    join, bands, panels = TaskGroup("join-panel"), layout.bands, {}
    order = list(combinations_with_replacement(range(len(bands)), 2))
    # Left to Dask, three panels often land so that one worker sweeps most of them.
    sweeps = [1 if first == second else 2 for first, second in order]
    workers = even_shares(sweeps) if layout.is_small else [None] * len(order)
    for (first, second), worker in zip(order, workers, strict=True):
        within = tuple(pair for pair in product(bands[first], bands[second]) if pair in blocks)
        parts = [blocks[pair] for pair in within]
        panels[first, second] = join.call(_joined, within, parts, worker=worker)
    return panels


def _joined(pairs: tuple[Pair, ...], blocks: list[Block]) -> Panel:
    return dict(zip(pairs, blocks, strict=True))


def compute_panels(
    layout: Tiling, sessions: Delayed, measure: Measure, store: Store | None
) -> dict[Pair, Delayed]:
    """Align every pair, and leave the panels on the workers."""
    panels = panel_tasks(layout, block_tasks(layout, sessions, measure, store))
    bands, mark = layout.bands, progress.matrix(layout.edges)
    blocks = [[(i, j) for i, j in product(bands[a], bands[b]) if i <= j] for a, b in panels]
    cells = [sum(layout.cells(*block) for block in panel) + 1 for panel in blocks]

    def announce(position: int) -> None:
        for block in blocks[position]:
            mark(*block)

    kept = keep(list(panels.values()), ALIGNING, announce, costs=cells)
    return dict(zip(panels, kept, strict=True))
