import errno
import os
import subprocess
import sys
from uuid import uuid4

import fsspec
import pytest

from dask_seqclust.errors import InputError, JobError
from dask_seqclust.files.locations import redacted
from dask_seqclust.files.output import output_file, output_folder, require_space


def write(target, files, then=None):
    with output_folder(target) as folder:
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        if then:
            raise then


def contents(target):
    system, root = fsspec.core.url_to_fs(str(target))
    return {name[len(root) + 1 :]: system.cat_file(name).decode() for name in system.find(root)}


@pytest.fixture(params=["folder", "file", "memory"])
def target(request, tmp_path):
    places = {"file": f"file://{tmp_path}/a/b", "memory": f"memory://{uuid4().hex}/b"}
    return places.get(request.param, tmp_path / "a [1]" / "b")


def test_results_replace_earlier_ones_and_spare_other_files(target):
    write(target, {"a": "1", "notes": "1", "in/notes": "1", "m/zarr.json": "1", "m/c/9": "1"})
    write(target, {"a": "2", "in/b": "2", "m/zarr.json": "2"})
    kept = {"notes": "1", "in/notes": "1"}
    assert contents(target) == kept | {"a": "2", "in/b": "2", "m/zarr.json": "2"}


@pytest.mark.parametrize("failure", [ZeroDivisionError, KeyboardInterrupt])
def test_a_failure_leaves_earlier_results_whole(target, failure):
    write(target, {"a": "1"})
    with pytest.raises(failure):
        write(target, {"a": "2", "b": "2"}, then=failure())
    assert contents(target) == {"a": "1"}


def test_a_failure_leaves_no_folder(tmp_path):
    with pytest.raises(InputError):
        write(tmp_path / "a" / "b", {"a": "1"}, then=InputError())
    assert not list(tmp_path.iterdir())


def test_a_failure_while_moving_in_puts_everything_back(tmp_path):
    write(tmp_path, {"a": "1", "b": "1"})
    with pytest.raises(JobError, match="cannot write there"):
        write(tmp_path, {"a": "2", "b/c": "2"})
    assert contents(tmp_path) == {"a": "1", "b": "1"}


def test_a_target_under_a_file_is_refused_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    for target in (tmp_path / "file", tmp_path / "file" / "out"):
        with pytest.raises(InputError, match="cannot write there"):
            output_folder(target).__enter__()


def test_a_file_never_replaces_a_folder_or_a_pipe(tmp_path):
    write(tmp_path, {"mine.zarr/notes": "1"})
    os.mkfifo(tmp_path / "pipe")
    for name in ("mine.zarr", "pipe"):
        with pytest.raises(InputError, match="choose another name"):
            output_file(tmp_path / name).__enter__()


def test_a_file_at_a_url_takes_its_neighbours_along():
    folder = f"memory://{uuid4().hex}"
    with output_file(f"{folder}/d.npy") as path:
        path.write_text("1")
        path.with_suffix(".ids").write_text("2")
    assert contents(folder) == {"d.npy": "1", "d.ids": "2"}


def test_a_full_disk_is_named(tmp_path):
    with pytest.raises(JobError, match="disk is full; make room"):
        write(tmp_path, {}, then=OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)))
    with pytest.raises(JobError, match=r"takes 4\.00 PiB"):
        require_space(tmp_path / "d.npy", 2**52)


def test_what_a_killed_run_left_is_cleared_by_the_next(tmp_path):
    killed = (
        "import os, sys; from dask_seqclust.files.output import output_folder\n"
        "with output_folder(sys.argv[1]): os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", killed, tmp_path])
    assert list(tmp_path.iterdir())
    with output_folder(tmp_path) as still_running:
        write(tmp_path, {"a": "1"})
        (still_running / "b").touch()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


def test_credentials_are_cut_from_urls():
    text = "at sftp://ann:p@ss/w@host/a and\nhttps://host/b?signature=secret"
    assert redacted(text) == "at sftp://host/a and https://host/b"
