from uuid import uuid4

import numpy as np
import pytest

from dask_seqclust.errors import InputError, JobError
from dask_seqclust.runtime.store import Store, open_store


@pytest.mark.parametrize("place", ["folder", "memory"])
def test_values_come_back(tmp_path, place):
    store = open_store(tmp_path / "a [1]*" if place == "folder" else f"memory://{uuid4().hex}")
    block = np.arange(12, dtype=np.uint16).reshape(3, 4)
    store.save("blocks/0-1", block.data)
    store.save("empty", b"")
    assert store.load("blocks/0-1") == block.tobytes()
    assert store.load("empty") == b""
    assert store.load("absent") is None


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-1], lambda b: b + b"!", lambda b: b[:-1] + b"!"]
)
def test_a_damaged_value_counts_as_missing(tmp_path, damage):
    store = open_store(tmp_path)
    store.save("a", b"value")
    (tmp_path / "a").write_bytes(damage((tmp_path / "a").read_bytes()))
    assert store.load("a") is None


def test_a_value_under_another_name_counts_as_missing(tmp_path):
    store = open_store(tmp_path)
    store.save("a", b"value")
    (tmp_path / "a").rename(tmp_path / "b")
    assert store.load("b") is None


def test_workers_find_a_relative_store_and_leave_it_empty(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = open_store("store")
    assert not list((tmp_path / "store").iterdir())
    client.submit(store.save, "a", b"value").result()
    assert store.load("a") == b"value"


def test_a_store_that_workers_do_not_share_is_refused(client):
    with pytest.raises(InputError, match="does not share this store"):
        open_store("memory://only-here")


def test_an_unwritable_store_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write to the store"):
        open_store(tmp_path / "file")
    with pytest.raises(JobError, match="cannot write to the store"):
        Store(str(tmp_path / "file")).save("a", b"")


def test_credentials_are_never_shown():
    url = "unknown://ann:hunter2@host/store"
    with pytest.raises(InputError, match="unknown://host/store") as refusal:
        open_store(url)
    assert "hunter2" not in str(refusal.value) + repr(Store(url))
