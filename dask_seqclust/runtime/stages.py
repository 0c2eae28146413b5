"""How far a job has come, and how long the rest will take. Terminal and dashboard both show it."""

import math
import time
from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import median
from typing import Any, Literal
from uuid import uuid4

from dask_seqclust.errors import InputError, JobError
from dask_seqclust.files.locations import cause

_TELLING_SHARE = 0.05  # of a stage: from here on, its own pace is a better guide than a forecast
_WARMING_SHARE = 1 / 3  # of its time so far: starting up says little of the pace to come
_NOISE_SECONDS = 0.1


@dataclass
class Stage:
    """A named part of a job. Each time that it runs adds to its counts and its seconds."""

    title: str
    state: Literal["running", "finished", "failed", "interrupted"] = "running"
    done: int = 0
    total: int = 0
    marks: list[tuple[float, float]] = field(default_factory=lambda: [(0, 0)])  # seconds, work
    work: float = 0
    expected: float = 0  # as forecast for a usual machine
    parts: dict[str, "Stage"] = field(default_factory=dict)
    earlier_seconds: float = 0
    since: float | None = None
    problem: str = ""

    @contextmanager
    def running(self) -> Iterator[None]:
        self.state, self.since = "running", time.monotonic()
        try:
            yield
            self.total, self.work = self.done, self.work_done  # a search may converge early
            self.state = "finished"
        except Exception as error:
            why = error.for_command if isinstance(error, InputError | JobError) else cause(error)
            self.state, self.problem = "failed", why.encode(errors="replace").decode()
            raise
        except BaseException:
            self.state = "interrupted"
            raise
        finally:
            self.earlier_seconds, self.since = self.seconds, None

    def advance(self, steps: int = 1, work: float | None = None) -> None:
        self.done += steps
        self.marks.append((self.seconds, self.work_done + (steps if work is None else work)))

    @property
    def work_done(self) -> float:
        return self.marks[-1][1]

    def pace(self) -> float:
        """Seconds for a unit of work."""
        warmed = _WARMING_SHARE * self.seconds
        _, by_then = self.marks[bisect(self.marks, (warmed, math.inf)) - 1]
        if by_then == self.work_done:
            return self.seconds / self.work_done
        return (self.seconds - warmed) / (self.work_done - by_then)

    @property
    def seconds(self) -> float:
        since = self.since
        return self.earlier_seconds + (0 if since is None else time.monotonic() - since)

    @property
    def share(self) -> float:
        return min(1, self.work_done / self.work) if self.work else 0

    def seconds_left(self, slowness: float) -> float:
        share, forecast = self.share, slowness * self.expected - self.seconds
        if share >= _TELLING_SHARE or (share and forecast <= 0):
            return self.pace() * (1 - share) * self.work
        # What has outrun its forecast tends to go on for a good part of its time so far.
        parts = (part.seconds_left(slowness) for part in self.open_parts)
        return max(forecast, -forecast / 2, *parts)

    @property
    def open_parts(self) -> list["Stage"]:
        return [part for part in list(self.parts.values()) if part.state == "running"]

    def rows(self, depth: int = 0) -> Iterator[dict[str, Any]]:
        """Its parts, each followed by its own."""
        for part in list(self.parts.values()):
            shown = ("title", "state", "done", "total", "share", "seconds")
            yield {"depth": depth} | {name: getattr(part, name) for name in shown}
            yield from part.rows(depth + 1)


class MatrixMap:
    """Which blocks of a matrix's upper triangle are done. `edges` cut both of its axes."""

    def __init__(self, edges: list[int]) -> None:
        self.edges, self.strips = edges, len(edges) - 1
        self.blocks = bytearray(b"0" * self.strips**2)
        self.started = self.latest = time.monotonic()

    def mark(self, row: int, column: int) -> None:
        self.blocks[row * self.strips + column] = ord("1")
        self.latest = time.monotonic()

    def snapshot(self) -> dict[str, Any]:
        seconds = self.latest - self.started
        return {"edges": self.edges, "blocks": self.blocks.decode(), "seconds": seconds}


@dataclass
class JobState:
    """The job's thread writes it while others read, so readers copy what they loop over."""

    whole: Stage
    name: str = field(default_factory=lambda: uuid4().hex)
    started: float = field(default_factory=time.time)
    ahead: dict[str, float] = field(default_factory=dict)
    forecast_stages: list[Stage] = field(default_factory=list)
    matrix: MatrixMap | None = None
    curves: dict[str, list[float]] = field(default_factory=dict)
    tables: dict[str, dict[str, float]] = field(default_factory=dict)

    def slowness(self) -> float:
        """How much longer than forecast this machine takes. A median ignores one bad forecast."""
        judged = (one for one in self.forecast_stages if one.state == "finished")
        ratios = (
            (one.seconds + _NOISE_SECONDS) / (one.expected + _NOISE_SECONDS) for one in judged
        )
        return median([1, *ratios])

    def time_left(self) -> str:
        slowness = self.slowness()
        running = [stage.seconds_left(slowness) for stage in self.whole.open_parts]
        seconds = sum(running) + slowness * sum([*self.ahead.values()])
        if self.ahead or self.forecast_stages:
            return f"about {duration(max(1, seconds))}"
        counted = any(stage.share for stage in self.whole.open_parts)
        return f"at least {duration(seconds)}" if counted and seconds >= 1 else "not known yet"

    def snapshot(self) -> dict[str, Any]:
        whole, running = self.whole, self.whole.state == "running"
        return {
            "title": whole.title,
            "state": whole.state,
            "problem": whole.problem,
            "started": self.started,
            "seconds": whole.seconds,
            "left": self.time_left() if running else None,
            "stages": list(whole.rows()),
            "ahead": list(self.ahead) if running else [],
            "matrix": self.matrix and self.matrix.snapshot(),
            "curves": self.curves,
            "tables": self.tables,
        }


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
