import contextlib
import functools
import gzip
import os
import signal
import threading
import time
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest
from distributed import Client, LocalCluster, SchedulerPlugin

from dask_seqclust import InputError, read_sessions
from dask_seqclust.files import chunks, locations, parquet
from dask_seqclust.files.sources import Source
from dask_seqclust.runtime import feed
from dask_seqclust.sessions.read import sessionize
from tests.sessions.read.lines import visits

JOURNEYS = [["/", f"/p{number % 7}", f"/q{number % 3}"] for number in range(200)]
LOG = "".join(f"{line}\n" for line in visits(*JOURNEYS)).encode()


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", len(LOG) // 8)
    monkeypatch.setattr(feed, "_SMALL_BYTES", 1)
    monkeypatch.setattr(sessionize, "PART_EVENTS", 300)


def test_a_file_that_workers_cannot_see_travels_through_the_client(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the workers stay in another folder
    (tmp_path / "access.log").write_bytes(LOG)
    assert list(read_sessions([Source("access.log", "access.log", len(LOG))])) == JOURNEYS


def test_a_url_is_read_without_a_trace_of_its_credentials(client, tmp_path):
    pytest.importorskip("aiohttp")
    (tmp_path / "access.log.gz").write_bytes(gzip.compress(LOG))
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://me:s3cr@127.0.0.1:{server.server_port}/access.log.gz?sig=s3cr"
        try:
            sessions = read_sessions(url)
            with pytest.raises(InputError, match=r"gone.log.gz: no such file") as refusal:
                read_sessions(url.replace("access", "gone"))
        finally:
            server.shutdown()
    assert list(sessions) == JOURNEYS
    assert "s3cr" not in repr([sessions.reading, sessions.rules, refusal.value])


class Killer(SchedulerPlugin):
    """Kills the worker that finishes the third chunk, and with it what it holds."""

    name = "killer"

    def __init__(self, pids):
        self.pids, self.finished = pids, 0

    def transition(self, key, start, finish, *args, worker=None, **details):
        if finish == "memory" and "read-events" in str(key):
            self.finished += 1
            if self.finished == 3:
                os.kill(self.pids[worker], signal.SIGKILL)


def test_a_worker_killed_during_reading_changes_nothing(tmp_path):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **local) as cluster, Client(cluster) as client:
        # Workers read the first file themselves, and the client sends them the second.
        for name, data in (("access.log", LOG), ("access.log.gz", gzip.compress(LOG))):
            (tmp_path / name).write_bytes(data)
            client.wait_for_workers(2)
            pids = client.run(os.getpid)
            cluster.scheduler.plugins["killer"] = Killer(pids)
            sessions = read_sessions(tmp_path / name)
            assert list(sessions) == JOURNEYS
            assert sessions.reading["lines"] == 600
            assert set(pids) - set(client.nthreads())


@pytest.mark.parametrize("visible", [True, False])
def test_parquet_row_groups_are_read_side_by_side(client, tmp_path, monkeypatch, visible):
    """Equal times keep file order, also from one row group to the next."""
    monkeypatch.setattr(chunks, "BATCH_ROWS", 100)
    monkeypatch.chdir(tmp_path)
    events = [(f"u{at}", "2026-03-01", page) for at, pages in enumerate(JOURNEYS) for page in pages]
    file = tmp_path / "events.parquet"
    frame = pl.DataFrame(events, ["user_id", "time", "page"], orient="row")
    frame.write_parquet(file, row_group_size=70)
    source = Source(file.name, str(file) if visible else file.name, file.stat().st_size)
    spans = parquet.spans(source)
    assert len(spans) > 3
    assert [span.first_row for span in spans[1:]] == [s.first_row + s.rows for s in spans[:-1]]
    sessions = read_sessions([source])
    assert list(sessions) == JOURNEYS
    assert sessions.reading["lines"] == 600


def test_a_transfer_may_be_slow_but_not_silent(monkeypatch):
    class Slow(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            with contextlib.suppress(OSError):
                for _ in range(6):
                    self.wfile.write(b"a b\n")
                    time.sleep(2 if "silent" in self.path else 0.2)

    monkeypatch.setattr(locations, "SILENCE_SECONDS", 0.9)
    with ThreadingHTTPServer(("127.0.0.1", 0), Slow) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            assert Source("slow", f"{url}/slow", None).read() == b"a b\n" * 6
            with pytest.raises(InputError, match="stopped sending"):
                Source("silent", f"{url}/silent", None).read()
        finally:
            server.shutdown()
