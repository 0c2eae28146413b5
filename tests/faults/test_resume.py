"""A store lets a killed command resume, and never gives a stale or damaged result."""

import os
import signal

import numpy as np
import pytest

import dask_seqclust as sc
from dask_seqclust.samples.sessions import planted_journeys
from tests.jobs import eventually, start


def saved(store):
    """Each value's name and identity: one that is computed again is a new file."""
    files = (path for path in store.rglob("*") if path.is_file() and path.suffix != ".partial")
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}


@pytest.mark.parametrize(
    ("name", "task"), [("sessions", "align-block"), ("snippets", "cluster-queries")]
)
def test_a_killed_command_computes_only_what_is_missing(
    victim, strike, job, inputs, undisturbed, tmp_path, name, task
):
    store, output, note = tmp_path / "store", tmp_path / "out", tmp_path / "process"

    def kill_the_client():
        os.kill(int(note.read_text()), signal.SIGKILL)

    words = [*getattr(inputs, f"{name}_job")(output), "--store", store]
    with (
        # The pause holds the next tasks until the scheduler has withdrawn them.
        strike(victim, task, kill_the_client, nth=2, pause=1),
        start(*words, "--scheduler", victim.scheduler.address) as command,
    ):
        note.write_text(str(command.pid))
        assert command.wait(120) == -signal.SIGKILL
    assert not output.exists()
    eventually(
        lambda: not any(victim.run(lambda dask_worker: len(dask_worker.state.tasks)).values())
    )

    kept = saved(store)
    assert job(name, victim, "--store", store) == undisturbed[name]
    assert kept
    assert kept.items() < saved(store).items()


def test_another_k_reuses_the_matrix_and_a_damaged_block_is_mended(
    victim, job, undisturbed, tmp_path
):
    job("sessions", victim, "--store", tmp_path, k=2)
    before = saved(tmp_path)
    damaged = min(before)
    whole = damaged.read_bytes()
    damaged.write_bytes(whole[:-100] + bytes([0xFF] * 100))
    assert job("sessions", victim, "--store", tmp_path) == undisturbed["sessions"]
    assert {path for path, _ in saved(tmp_path).items() ^ before.items()} == {damaged}
    assert damaged.read_bytes() == whole


def test_other_data_or_scores_never_meet_a_stale_block(victim, tmp_path):
    sessions = planted_journeys(200)[0]
    changed = [[*sessions[0][:-1], "/elsewhere"], *sessions[1:]]
    runs = [(sessions, {}), (changed, {}), (sessions, {"match": 5}), (sessions, {"metric": "lcs"})]
    for data, options in runs:
        stored = sc.pairwise_distances(data, store=tmp_path, **options).compute()
        np.testing.assert_array_equal(stored, sc.pairwise_distances(data, **options).compute())
    assert len(saved(tmp_path)) == len(runs)
