"""How a job tells of its stages, for the terminal and for the dashboard's /seqclust page.

`job` and `stage` also serve as decorators. Outside `shown()` nothing is printed.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar

from dask_seqclust.runtime.current import current_client, holding, is_in_place
from dask_seqclust.runtime.dashboard.sender import Sender
from dask_seqclust.runtime.stages import JobState, MatrixMap, Stage

_shown = ContextVar("shown", default=False)
_job = ContextVar[JobState | None]("_job", default=None)
_sender = ContextVar[Sender]("sender")
_stage = ContextVar[Stage]("stage")


def shown() -> AbstractContextManager[None]:
    return holding(_shown, True)


def say(note: str) -> None:
    if _shown.get():
        print(note, file=sys.stderr)


@contextmanager
def job(title: str) -> Iterator[JobState]:
    """All that the user asked for at once. Within another job, it is a part of that one."""
    if _job.get() or is_in_place.get():
        yield _watched()
        return
    state = JobState(Stage(title))
    with (
        Sender(state) as sender,
        state.whole.running(),
        holding(_job, state),
        holding(_sender, sender),
        holding(_stage, state.whole),
    ):
        yield state


@contextmanager
def stage(title: str) -> Iterator[Stage]:
    """A step that the user would name. Stages nest, and one outside any job is a job itself."""
    if is_in_place.get():
        yield Stage(title)
        return
    with job(title) as state, ExitStack() as stack:
        parent = _stage.get()
        if parent.title == title and parent is not state.whole:
            yield parent
            return
        part = parent.parts.setdefault(title, Stage(title))
        if title in state.ahead:
            part.expected = part.seconds + state.ahead.pop(title)
            state.forecast_stages.append(part)
        _sender.get().send_to(current_client())
        if parent is state.whole and _shown.get() and sys.stderr.isatty():
            from dask_seqclust.runtime.terminal import display

            stack.enter_context(display(state, part))
        with part.running(), holding(_stage, part):
            yield part


@contextmanager
def bar(title: str, total: int, work: float | None = None) -> Iterator[Callable[..., None]]:
    """A stage of `total` steps. Call `advance()` after each, or `advance(steps)` after several.

    Where steps differ in cost, give their whole `work`, and call `advance(steps, work)`.
    """
    with stage(title) as part:
        part.total += total
        part.work += total if work is None else work
        yield part.advance


def between_stages() -> bool:
    """Whether a job is running, and has named nothing that it is doing now."""
    return _watched().whole is _stage.get(None)


def expect(title: str, seconds: float) -> None:
    """Count a stage that is still to come towards the time left. Forecasts must not overlap."""
    _watched().ahead[title] = seconds


def plot(title: str, value: float) -> None:
    """Add a round's `value` to the page's curve of this title."""
    _watched().curves.setdefault(title, []).append(float(value))


def tabulate(title: str, values: Mapping[str, float]) -> None:
    """Replace the page's table of this title."""
    _watched().tables[title] = {name: float(value) for name, value in values.items()}


def matrix(edges: list[int]) -> Callable[[int, int], None]:
    """Draw an empty matrix on the page. Call the result with the two strips of each block done."""
    drawn = _watched().matrix = MatrixMap(edges)
    return drawn.mark


def _watched() -> JobState:
    """The running job. Where there is none, or inside a task, one that nobody sees."""
    state = _job.get()
    return state if state and not is_in_place.get() else JobState(Stage(""))
