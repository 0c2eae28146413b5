"""Makes result files appear whole or not at all, in a folder or at a URL."""

import contextlib
import errno
import os
import platform
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from dask_seqclust.errors import InputError, JobError
from dask_seqclust.files.locations import cause, file_system, is_url, redacted

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def output_folder(target: str | Path) -> Iterator[Path]:
    """Yield an empty local folder. What it holds moves into `target` if the block succeeds.

    Enter it before the work starts, so that an unwritable target is found early.
    """
    target = _plain(target)
    with _to_folder(target) if isinstance(target, Path) else _to_url(target) as staging:
        yield staging


@contextmanager
def output_file(target: str | Path) -> Iterator[Path]:
    """Like `output_folder`, for one file. Files written beside the yielded path move with it."""
    target = _plain(target)
    folder: str | Path
    if isinstance(target, Path):
        _check_replaceable(target, by_array=target.suffix.lower() == ".zarr")
        folder, name = target.parent, target.name
    else:
        address, mark, query = target.partition("?")
        parent, _, name = address.rstrip("/").rpartition("/")
        folder = parent + mark + query
    with output_folder(folder) as staging:
        yield staging / name


def require_space(staged: Path, size: int) -> None:
    """Refuse to start on `size` bytes that the disk under a yielded path has no room for."""
    free = shutil.disk_usage(staged if staged.is_dir() else staged.parent).free
    if size > free:
        from dask.utils import format_bytes

        raise JobError(
            f"the result takes {format_bytes(size)}, but the output's disk has "
            f"{format_bytes(free)} free; make room or write elsewhere"
        )


def _plain(target: str | Path) -> str | Path:
    """A `Path` for anything on this machine, and text for a URL."""
    text = str(target).removeprefix("file://")
    return text if is_url(text) else Path(text).expanduser()


@contextmanager
def _to_folder(folder: Path) -> Iterator[Path]:
    # Staging in the nearest folder that exists proves the right to write, keeps the last step
    # a rename, and leaves no empty folder after a failure.
    base = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    with _staging(base, folder) as staging:
        yield staging
        try:
            _move_in(staging, folder)
        except OSError as error:
            raise _cannot_write(folder, error) from None


@contextmanager
def _staging(base: Path, target: str | Path) -> Iterator[Path]:
    """A hidden folder in `base`, named after this process so that a later run can clear it."""
    prefix = f".seqclust-partial-{platform.node()}-"
    holder = base.absolute() / f"{prefix}{os.getpid()}-{uuid4().hex[:8]}"
    staging = holder / "new"
    try:
        try:
            _clear_abandoned(base, prefix)
            staging.mkdir(parents=True)
            (holder / "probe").write_bytes(b"\0")
        except OSError as error:
            raise _cannot_write(target, error, early=True) from None
        try:
            yield staging
        except (InputError, JobError):
            raise
        except Exception as error:
            # Libraries report a full disk each in their own way, many without an errno.
            named = any(os.strerror(number) in str(error) for number in _NO_ROOM)
            if not named and shutil.disk_usage(base).free:
                raise
            raise _cannot_write(target, OSError(errno.ENOSPC, "the disk is full")) from error
    finally:
        shutil.rmtree(holder, ignore_errors=True)


def _clear_abandoned(base: Path, prefix: str) -> None:
    for holder in base.glob(f"{prefix}*"):
        import psutil

        process = holder.name.removeprefix(prefix).rpartition("-")[0]
        if process.isdigit() and not psutil.pid_exists(int(process)):
            shutil.rmtree(holder, ignore_errors=True)


def _cannot_write(target: str | Path, error: Exception, early: bool = False) -> Exception:
    problem = f"{redacted(target)}: cannot write there: {cause(error)}"
    if getattr(error, "errno", None) in _NO_ROOM:
        return JobError(f"{problem}; make room or write elsewhere")
    return (InputError if early else JobError)(f"{problem}; choose another place for the output")


def _results(staging: Path) -> Iterator[Path]:
    """The files made. A Zarr array counts as one: mixing in older chunks would corrupt it."""
    for made in sorted(staging.iterdir()):
        if made.is_dir() and not _is_array(made):
            yield from _results(made)
        else:
            yield made


def _is_array(folder: Path) -> bool:
    return any((folder / mark).is_file() for mark in ("zarr.json", ".zarray", ".zgroup"))


def _check_replaceable(place: Path, by_array: bool) -> None:
    if os.path.isdir(place):  # noqa: PTH112 - unlike Path's, false where access is denied
        if not (by_array and (_is_array(place) or not any(place.iterdir()))):
            raise InputError(f"{place}: is a folder with other contents; choose another name")
    elif os.path.exists(place) and not place.is_file():  # noqa: PTH110
        raise InputError(f"{place}: is no ordinary file; choose another name")


def _move_in(staging: Path, folder: Path) -> None:
    """Move all results or none: what they replace is put back if a step fails."""
    places = {made: folder / made.relative_to(staging) for made in _results(staging)}
    for made, place in places.items():
        _check_replaceable(place, by_array=made.is_dir())
    with contextlib.ExitStack() as undo:
        for number, (made, place) in enumerate(places.items()):
            place.parent.mkdir(parents=True, exist_ok=True)
            if os.path.lexists(place):
                earlier = place.rename(staging.parent / f"earlier-{number}")
                undo.callback(earlier.rename, place)
            made.rename(place)
            undo.callback(place.rename, made)
        undo.pop_all()


@contextmanager
def _to_url(url: str) -> Iterator[Path]:
    system, root = file_system(url)
    draft = f"{root}/.seqclust-partial-{uuid4().hex}"

    def prepare(path: str) -> str:
        if not system.async_impl:  # object stores have no folders, and would make a bucket
            system.makedirs(path.rpartition("/")[0], exist_ok=True)
        return path

    try:
        system.pipe_file(prepare(draft), b"")
        system.rm_file(draft)
    except Exception as error:  # each back end has errors of its own
        raise _cannot_write(url, error, early=True) from None
    with _staging(Path(tempfile.gettempdir()), tempfile.gettempdir()) as staging:
        yield staging
        files = [path for path in staging.rglob("*") if path.is_file()]
        names = [path.relative_to(staging).as_posix() for path in files]
        try:
            # Earlier results are touched only once everything has arrived.
            for file, name in zip(files, names, strict=True):
                system.put_file(str(file), prepare(f"{draft}/{name}"))
            for array in filter(Path.is_dir, _results(staging)):
                earlier = f"{root}/{array.relative_to(staging).as_posix()}"
                if system.exists(f"{earlier}/zarr.json"):
                    system.rm(earlier, recursive=True)
            for name in names:
                system.mv(f"{draft}/{name}", prepare(f"{root}/{name}"))
        except Exception as error:
            raise _cannot_write(url, error) from None
        finally:
            with contextlib.suppress(Exception):
                system.rm(draft, recursive=True)
