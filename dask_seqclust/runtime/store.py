"""Keeps finished results in a folder or at a URL, so that a job can resume."""

import contextlib
import os
import posixpath
import zlib
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from dask_seqclust.errors import InputError, JobError
from dask_seqclust.files.locations import cause, file_system, is_url, redacted
from dask_seqclust.runtime.tasks import current_client

FORMAT = b"seqclust-store-1"


@dataclass(frozen=True)
class Store:
    """Named byte strings. A name must hold a digest of everything that its value depends on."""

    url: str

    def __repr__(self) -> str:
        return f"Store({redacted(self.url)!r})"

    def load(self, name: str) -> memoryview | None:
        """The saved value, or None if it is missing or damaged."""
        system, root = file_system(self.url)
        try:
            saved = memoryview(system.cat_file(f"{root}/{name}"))
        except OSError:
            return None
        header, value = saved[: len(FORMAT) + 4], saved[len(FORMAT) + 4 :]
        return value if header == _header(name, value) else None

    def save(self, name: str, value: bytes | memoryview) -> None:
        system, root = file_system(self.url)
        path = f"{root}/{name}"
        # Object stores show a value only once it is whole; folders need a rename for that.
        draft = path if system.async_impl else f"{path}.{uuid4().hex}.partial"
        try:
            if draft != path:
                system.makedirs(posixpath.dirname(path), exist_ok=True)
            with system.open(draft, "wb") as file:
                file.write(_header(name, value))
                file.write(value)
            if draft != path:
                system.mv(draft, path)
        except Exception as error:  # each back end has errors of its own
            with contextlib.suppress(Exception):
                system.rm_file(draft)
            raise JobError(
                f"{redacted(self.url)}: cannot write to the store: {cause(error)}"
            ) from None


def _header(name: str, value: bytes | memoryview) -> bytes:
    """The checksum covers the name, so a value under another's name counts as damaged."""
    return FORMAT + zlib.crc32(value, zlib.crc32(name.encode())).to_bytes(4)


def open_store(url: str | os.PathLike[str] | None) -> Store | None:
    """The store at `url`, for a job to pass to its tasks, once every worker has shown it works."""
    if url is None:
        return None
    # Workers may run in another folder, and as another user.
    store = Store(str(url) if is_url(url) else str(Path(url).expanduser().absolute()))
    probe = f".probe-{uuid4().hex}"
    try:
        store.save(probe, b"")
    except JobError as error:
        raise InputError(f"{error.for_command}; give --store a writable folder or URL") from None
    try:
        client = current_client()
        problems = client.run(_try_store, store, probe, on_error="return") if client else {}
    finally:
        _remove(store, probe)
    for worker, problem in problems.items():
        if isinstance(problem, str):  # an exception means that the worker has just left
            raise InputError(
                f"{redacted(store.url)}: worker {worker} {problem}; "
                "give --store a shared folder or a URL that every worker can use"
            )
    return store


def _try_store(store: Store, probe: str) -> str | None:
    """What keeps this worker from using the store."""
    own = f"{probe}-{uuid4().hex}"
    try:
        if store.load(probe) is None:
            return "does not share this store"
        store.save(own, b"")
    except Exception as error:
        return f"cannot use this store ({cause(error)})"
    _remove(store, own)
    return None


def _remove(store: Store, name: str) -> None:
    system, root = file_system(store.url)
    with contextlib.suppress(OSError):  # the right to write need not include that to delete
        system.rm_file(f"{root}/{name}")
