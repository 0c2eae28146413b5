"""Clusters many queries as independent Dask tasks, and hands the outcomes over in order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from os import PathLike

from dask_seqclust.errors import InputError, JobError
from dask_seqclust.runtime import progress
from dask_seqclust.runtime.feed import surviving
from dask_seqclust.runtime.stream import in_order
from dask_seqclust.runtime.tasks import TaskGroup, gather, thread_count
from dask_seqclust.snippets.batch.outcomes import Finished, Work
from dask_seqclust.snippets.batch.parts import BatchInput, Part, Spread, blocks_of, spread
from dask_seqclust.snippets.batch.tally import BatchTally
from dask_seqclust.snippets.cluster import MAX_RESULTS
from dask_seqclust.snippets.read.graph import QueryBlocks
from dask_seqclust.snippets.read.queries import Queries
from dask_seqclust.snippets.results import Settings
from dask_seqclust.snippets.scores import BASELINES

TASK_NAME = "cluster-queries"
_SECONDS_A_RESULT = 2e-4  # roughly, until the first tasks show the real pace


@dataclass(frozen=True)
class Batch:
    """`finished` gives the queries in their order, some at a time, and `tally` counts them."""

    finished: Iterable[Finished]
    tally: BatchTally

    def describe(self) -> str:
        return self.tally.describe()


def start_batch(
    source: BatchInput,
    methods: Sequence[str],
    settings: Settings,
    store: str | PathLike[str] | None = None,
    texts_for: float = 0,
) -> Batch:
    """Reads the input. The methods run as `finished` is gone through, which can be done once.

    The first queries, up to `texts_for` results by their weight, come back with their text.
    """
    work = Work.of(methods, settings, store)
    real = tuple(method for method in methods if method not in BASELINES)
    found = surviving(partial(spread, source, max(len(real), 1)))
    _refuse_hopeless(found.parts, limited=bool(real))
    tally = BatchTally(
        real,
        queries=sum(part.queries for part in found.parts),
        results=sum(part.results for part in found.parts),
        labelled=sum(part.labelled for part in found.parts),
    )
    seconds = tally.results * len(real) * _SECONDS_A_RESULT / thread_count()
    progress.expect("Clustering queries", seconds)
    outcomes = _run_parts(work, found, partial(blocks_of, source), texts_for)
    return Batch(_counted(outcomes, tally, found.notes), tally)


def _refuse_hopeless(parts: list[Part], limited: bool) -> None:
    if all(part.fault for part in parts):
        raise InputError(parts[0].fault)
    if limited and (fewest := min(part.fewest_results for part in parts)) > MAX_RESULTS:
        raise InputError(
            f"the smallest query has {fewest:,} results, and the limit is {MAX_RESULTS:,}; keep "
            "the best-ranked results, or name the column of the queries with --query-column"
        )


def _counted(
    finished: Iterator[Finished], tally: BatchTally, notes: Sequence[str]
) -> Iterator[Finished]:
    for note in notes:
        progress.say(note)
    with progress.bar("Clustering queries", tally.queries) as advance:
        for some in finished:
            tally.count(some.outcomes)
            advance(len({one.query for one in some.outcomes}))
            if means := tally.mean_aris:
                progress.tabulate("Mean ARI so far", means)
            yield some
    if tally.stored:
        progress.say(f"{tally.stored:,} of {tally.queries:,} queries came from the store")
    if tally.methods and not tally.successes:
        raise JobError(tally.describe_failures())


def _run_parts(
    work: Work, found: Spread, read_again: Callable[[], QueryBlocks], texts_for: float
) -> Iterator[Finished]:
    blocks, parts, done = found.blocks, found.parts, 0
    before = accumulate((part.weight for part in parts), initial=0)
    with_text = [weight < texts_for for weight in before]
    while done < len(parts):
        blocks = blocks or surviving(read_again).blocks
        rest = zip(parts[done:], with_text[done:], strict=False)
        calls = ((blocks[part.block], part.rows, text) for part, text in rest)
        values = in_order(TASK_NAME, work.run, calls)
        for finished in values:
            if finished:
                yield finished
                done += 1
                continue
            # The input may have died with the worker. The client's copy of a part cannot.
            held = dict(enumerate([None, *values], done))
            blocks.clear()
            lost = [at for at, value in held.items() if not value]
            copies = surviving(partial(_fetch, read_again, [parts[at] for at in lost]))
            yield from _retried(work, held, dict(zip(lost, copies, strict=True)), with_text)
            done += len(held)


def _fetch(read_again: Callable[[], QueryBlocks], parts: list[Part]) -> list[Queries]:
    blocks, group = read_again().blocks, TaskGroup("fetch-queries")
    return gather([group.call(Queries.__getitem__, blocks[one.block], one.rows) for one in parts])


def _retried(
    work: Work, held: dict[int, Finished | None], lost: dict[int, Queries], with_text: list[bool]
) -> Iterator[Finished]:
    """`held` has the parts that were under way, and `lost` the queries of those without a value."""
    calls = ((queries, slice(None), with_text[at]) for at, queries in lost.items())
    again = dict(zip(lost, in_order(TASK_NAME, work.run, calls), strict=False))
    for at, finished in (held | again).items():
        yield from [finished] if finished else _run_alone(work, lost[at], with_text[at])


def _run_alone(work: Work, queries: Queries, with_text: bool) -> Iterator[Finished]:
    """A death counts against all tasks on the worker, so only a query that runs alone is blamed."""
    cause = "its worker died on every try, perhaps for lack of memory"
    for single in (queries[at : at + 1] for at in range(len(queries))):
        [finished] = in_order(TASK_NAME, work.run, [(single, slice(None), with_text)])
        yield finished or work.failing(single, cause, with_text)
