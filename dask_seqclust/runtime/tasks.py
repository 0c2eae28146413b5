"""Runs named tasks on the caller's `Client`, or on Dask's local scheduler where there is none."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import dask
from dask import threaded
from dask.base import compute
from dask.callbacks import Callback
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph, MaterializedLayer
from dask.local import get_sync
from dask.system import CPU_COUNT
from dask.task_spec import DataNode, List, Task, TaskRef
from dask.utils import key_split

from dask_seqclust.runtime import progress
from dask_seqclust.runtime.current import current_client as current_client
from dask_seqclust.runtime.current import in_place as in_place
from dask_seqclust.runtime.current import is_in_place

if TYPE_CHECKING:
    from distributed import Client

OnDone = Callable[[int], None]


def thread_count() -> int:
    """How many tasks can run at once."""
    if is_in_place.get():
        return 1
    client = current_client()
    return max(1, sum(client.nthreads().values())) if client else int(CPU_COUNT)


def even_shares(costs: Sequence[int]) -> list[str | None]:
    """A worker for each of some tasks, so that the workers' costs come out about equal."""
    client = current_client()
    threads = client.nthreads() if client else {}
    loads, chosen = dict.fromkeys(sorted(threads), 0.0), {}
    for at in sorted(range(len(costs) if threads else 0), key=lambda at: -costs[at]):
        worker = chosen[at] = min(loads, key=loads.__getitem__)
        loads[worker] += costs[at] / threads[worker]
    return [chosen.get(at) for at in range(len(costs))]


class TaskGroup:
    """Makes tasks that the dashboard shows under one name: words and hyphens, without digits."""

    def __init__(self, name: str) -> None:
        self.name = f"{name}-{uuid4().hex}"
        self.size = 0

    def call(self, function: Callable[..., Any], *args: Any, worker: str | None = None) -> Delayed:
        """A task for a module-level function. Arguments may be tasks, or lists of them.

        Unlike `dask.delayed`, this does not search or hash other arguments, which takes long.
        `worker` is a wish: another takes the task if that one is gone.
        """
        inputs: list[Any] = []

        def linked(arg: Any) -> Any:
            if isinstance(arg, Delayed):
                inputs.append(arg)
                return TaskRef(arg.key)
            if isinstance(arg, list) and any(isinstance(item, Delayed) for item in arg):
                return List(*map(linked, arg))
            return arg

        key, layer = (self.name, self.size), f"{self.name}-{self.size}"
        self.size += 1
        task = Task(key, function, *map(linked, args))
        wish = {"workers": [worker], "allow_other_workers": True} if worker else None
        tasks = MaterializedLayer({key: task}, annotations=wish)
        return Delayed(key, HighLevelGraph.from_collections(layer, tasks, inputs), layer=layer)

    def hold(self, value: Any) -> Delayed:
        """A task whose result is `value`."""
        return self.call(_identity, value)

    def share(self, value: Any) -> Delayed:
        """Send `value` to the workers now. Unlike scattered data, it outlives a dead worker."""
        return keep([self.hold(value)], wait=False)[0]


def _identity(value: Any) -> Any:
    return value


def _compute_locally(tasks: Sequence[Delayed], finished: Callable[..., None]) -> list[Any]:
    # Naming the scheduler spares Dask the import of `distributed`, in search of a client.
    scheduler = dask.config.get("scheduler", None) or threaded.get
    if is_in_place.get():
        return list(compute(*tasks, optimize_graph=False, scheduler=get_sync, callbacks=[]))
    with Callback(posttask=finished):
        return list(compute(*tasks, optimize_graph=False, scheduler=scheduler))


def _submit(client: "Client", tasks: Sequence[Delayed]) -> list[Delayed]:
    # Dask advises loading large data on the workers, but ours starts on the client.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        kept: list[Delayed] = client.persist(list(tasks), optimize_graph=False)
    return kept


def keep(
    tasks: Sequence[Delayed],
    title: str | None = None,
    on_done: OnDone | None = None,
    wait: bool = True,
    costs: Sequence[float] | None = None,
) -> list[Delayed]:
    """Compute `tasks` and leave the results where they are, as inputs for later tasks.

    With a `title` they are a stage of the job, as they are by their own name between stages.
    `costs`, in any unit, weigh them for the time left. `on_done` gets each one's position.
    """
    client = current_client()
    if client and not wait:
        return _submit(client, tasks)
    if tasks and wait and not title and progress.between_stages():
        title = key_split(tasks[0].key).replace("-", " ").capitalize()
    position, costs = {task.key: at for at, task in enumerate(tasks)}, costs or [1] * len(tasks)
    with progress.bar(title, len(position), sum(costs)) if title else nullcontext() as advance:

        def finished(key: Any, *_: object) -> None:
            if (at := position.pop(key, None)) is not None:
                if advance:
                    advance(1, costs[at])
                if on_done:
                    on_done(at)

        if client is None:
            values = _compute_locally(tasks, finished)
            for key in list(position):  # kept earlier, so nothing ran
                finished(key)
            return [
                Delayed(task.key, {task.key: DataNode(task.key, value)})
                for task, value in zip(tasks, values, strict=True)
            ]

        from distributed import as_completed, futures_of

        kept = _submit(client, tasks)
        for future in as_completed(futures_of(kept)):
            if future.status != "finished":
                future.result()  # raises what the task raised
            finished(future.key)
        return kept


def gather(
    tasks: Sequence[Delayed],
    title: str | None = None,
    on_done: OnDone | None = None,
    costs: Sequence[float] | None = None,
) -> list[Any]:
    """Compute `tasks` and bring their results here. The arguments are those of `keep`."""
    client, watched = current_client(), bool(title or on_done or progress.between_stages())
    if client is None:
        tasks = keep(tasks, title, on_done, costs=costs) if watched else tasks
        return _compute_locally(tasks, lambda *_: None)

    from distributed import futures_of

    kept = keep(tasks, title, on_done, watched, costs)
    return list(client.gather([futures_of(task)[0] for task in kept]))
