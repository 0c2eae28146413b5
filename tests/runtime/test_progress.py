import io
import sys
import time

import pytest

from dask_seqclust.runtime import progress
from dask_seqclust.runtime.tasks import TaskGroup, gather, in_place


@pytest.fixture
def clock(monkeypatch):
    now = [0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return now


def sizes(name, count):
    group = TaskGroup(name)
    return [group.call(len, "ab") for _ in range(count)]


def rows(job):
    return [(row["depth"], row["title"], row["done"], row["total"]) for row in job.whole.rows()]


@pytest.mark.parametrize("on_cluster", [False, True])
def test_no_wait_for_tasks_goes_unnamed(request, on_cluster):
    if on_cluster:
        request.getfixturevalue("client")
    with progress.job("Outer") as job, progress.job("Inner"):
        gather(sizes("choose-k", 1))
        with progress.stage("Searching"):
            gather(sizes("screen", 2), "Sampling")
            gather(sizes("swap", 1))
            gather(sizes("swap", 4), "Searching")
            gather(sizes("screen", 3), "Sampling")
        with in_place():
            gather(sizes("within-a-task", 1), "Unseen")
    assert rows(job) == [(0, "Choose k", 1, 1), (0, "Searching", 4, 4), (1, "Sampling", 5, 5)]
    assert (job.whole.title, job.whole.state) == ("Outer", "finished")


def test_the_time_left_is_the_measured_rest_and_what_is_still_to_come(clock):
    with progress.job("A job") as job:
        with progress.bar("Reading", 20) as advance:
            for seconds in (3, 1, 1, 1, 1, 1, 1):  # a slow start, which is soon forgotten
                clock[0] += seconds
                advance()
            assert job.time_left() == "at least 13 s"
        progress.expect("Aligning", 50)
        progress.expect("Reporting", 10)
        with progress.bar("Aligning", 3, work=100) as advance:
            clock[0] += 6
            assert job.time_left() == "about 54 s"
            advance(1, 20)
            assert job.time_left() == "about 26 s"
            clock[0] += 44
        with progress.stage("Reporting"):
            clock[0] += 4
            assert job.time_left() == "about 6 s"
            clock[0] += 66
            assert job.time_left() == "about 30 s"


def test_forecasts_follow_a_machine_that_proves_slow(clock):
    with progress.job("A job") as job:
        for title in "abcd":
            progress.expect(title, 10)
        for title, seconds in zip("abc", (30, 30, 500), strict=True):
            with progress.stage(title):
                clock[0] += seconds
        assert job.time_left() == "about 30 s"


@pytest.mark.parametrize("terminal", [False, True])
def test_only_a_terminal_gets_the_stages(monkeypatch, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    gather(sizes("quiet", 1), "Outside shown")
    with progress.shown(), progress.stage("Searching [all]"):
        gather(sizes("screen", 2), "Sampling")
    assert sys.stderr is screen
    assert "Outside" not in screen.getvalue()
    assert [text in screen.getvalue() for text in ("Searching [all]", "2 of 2")] == [terminal] * 2
