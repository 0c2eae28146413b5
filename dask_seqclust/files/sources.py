"""Turns what a user names (files, folders, globs, URLs, "-") into streams of plain bytes."""

import atexit
import bz2
import glob
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from dask_seqclust.errors import InputError
from dask_seqclust.files.locations import cause, file_system, is_url, redacted

_ZIP = b"PK\x03\x04"
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}


@dataclass(frozen=True)
class Source:
    """One file, or one member of a zip archive. Only `name` is fit to print or to store."""

    name: str
    location: str = field(repr=False)
    size: int | None
    member: str | None = None
    packed: bool = False  # compressed, so it can only be read from its start

    @property
    def remote(self) -> bool:
        return is_url(self.location)

    @property
    def seekable(self) -> bool:
        """Whether reading can start anywhere. Not every web server allows it."""
        return not (self.packed or _is_web(self.location))

    @property
    def suffix(self) -> str:
        """The extension under any compression's, in lower case: ".csv" for "a.CSV.gz"."""
        return Path(re.sub(r"\.(gz|bz2|xz)$", "", self.name.lower())).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The decompressed bytes. A failure to read them is an `InputError`."""
        with _explained(self.name), ExitStack() as stack:
            decompress = _decompressor(self._magic()) if self.packed else None
            stream = self._stored(stack)
            yield stack.enter_context(decompress(stream)) if decompress else stream

    def read(self, limit: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(limit)

    def with_random_access(self, stream: IO[bytes]) -> IO[bytes]:
        """For formats that keep their index at the end."""
        return io.BytesIO(stream.read()) if _is_web(self.location) else stream

    def _stored(self, stack: ExitStack) -> IO[bytes]:
        stream = stack.enter_context(_open(self.location))
        if self.member is None:
            return stream
        return stack.enter_context(
            zipfile.ZipFile(self.with_random_access(stream)).open(self.member)
        )

    def _magic(self) -> bytes:
        with ExitStack() as stack:
            return self._stored(stack).read(10)


def find_sources(inputs: str | os.PathLike[str] | Iterable[Any]) -> list[Source]:
    """The files that `inputs` name, each once, without empty ones. At least one, or an error."""
    given = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    if not given or not all(isinstance(entry, str | os.PathLike) for entry in given):
        raise InputError('the input must be paths, globs, URLs, "-" for standard input, or a table')
    named = [os.fspath(entry).removeprefix("file://") for entry in given]
    found: dict[str, Source] = {}
    for entry in named:
        with _explained(printable(entry)):
            for source in _remote_files(entry) if is_url(entry) else _local_files(entry):
                found.setdefault(source.location, source)
    sources = [part for source in found.values() for part in _unpacked(source) if part.read(1)]
    if not sources:
        raise InputError(f"{', '.join(map(printable, named[:3]))}: the input is empty")
    return sources


def printable(location: str) -> str:
    """A path or URL without its user, password and query, any of which may be a credential."""
    if is_url(location):
        return redacted(location)
    return "standard input" if location == "-" else location


def _is_web(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def _local_files(entry: str) -> list[Source]:
    if entry == "-":
        return [_spooled(printable(entry), sys.stdin.buffer)]
    path = Path(entry).expanduser()
    if path.exists() and not (path.is_file() or path.is_dir()):
        with path.open("rb") as pipe:
            return [_spooled(entry, pipe)]
    matches = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    files = []
    for match in matches:
        inside = (file for file in match.rglob("*") if not _hidden(file.relative_to(match)))
        files += [file for file in inside if file.is_file()] if match.is_dir() else [match]
    if not files and not path.exists():
        raise FileNotFoundError
    files.sort(key=_naturally)
    return [Source(str(file), str(file.resolve()), file.stat().st_size) for file in files]


def _remote_files(url: str) -> list[Source]:
    system, path = file_system(url)
    # On the web, "?" starts a query and a folder is a page of links.
    if _is_web(url) or not (glob.has_magic(path) or system.isdir(path)):
        return [Source(printable(url), url, system.size(path))]
    fixed = re.sub(r"[^/]*[*?\[].*", "", path).rstrip("/")
    listing = (system.glob if glob.has_magic(path) else system.find)(path, detail=True)
    if not listing:
        raise FileNotFoundError
    # Each file's URL keeps the host and credentials that the listing leaves out.
    root = url[: url.rindex(fixed) + len(fixed)]
    files = {
        root + name.removeprefix(fixed): details["size"]
        for name, details in listing.items()
        if details["type"] == "file" and not _hidden(Path(name.removeprefix(fixed)))
    }
    return [Source(printable(file), file, files[file]) for file in sorted(files, key=_naturally)]


def _spooled(name: str, pipe: IO[bytes]) -> Source:
    """A pipe can be read only once, so it is copied to a private file."""
    with tempfile.NamedTemporaryFile(prefix="seqclust-", delete=False) as copy:
        atexit.register(Path(copy.name).unlink, missing_ok=True)
        shutil.copyfileobj(pipe, copy)
        return Source(name, copy.name, copy.tell())


def _unpacked(source: Source) -> list[Source]:
    magic = source.read(10)
    if magic.startswith(_ZIP):
        with source.open() as stream:
            archive = zipfile.ZipFile(source.with_random_access(stream))
            members = {entry.filename: entry for entry in archive.infolist() if not entry.is_dir()}
        if "[Content_Types].xml" not in members:  # a workbook is a zip archive too
            return [
                Source(f"{source.name}/{name}", source.location, entry.file_size, name, True)
                for name, entry in sorted(members.items(), key=lambda item: _naturally(item[0]))
                if not _hidden(Path(name))
            ]
    return [replace(source, packed=_decompressor(magic) is not None)]


def _decompressor(magic: bytes) -> Callable[..., Any] | None:
    return next(
        (opener for start, opener in _DECOMPRESSORS.items() if re.match(start, magic)), None
    )


def _open(location: str) -> IO[bytes]:
    if not is_url(location):
        return Path(location).open("rb")
    system, path = file_system(location)
    # fsspec's own files cannot limit the length of a line.
    return io.BufferedReader(system.open(path, "rb", block_size=0 if _is_web(location) else 2**20))


def _hidden(relative: Path) -> bool:
    return any(part.startswith((".", "_", "~$")) for part in relative.parts)


def _naturally(name: object) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except FileNotFoundError:
        raise InputError(f"{name}: no such file") from None
    except TimeoutError:
        raise InputError(f"{name}: the server has stopped sending; try again") from None
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, gzip.BadGzipFile):
        raise InputError(f"{name}: the archive is truncated or damaged; fetch it again") from None
    except Exception as error:  # each file system and parser has errors of its own
        raise InputError(f"{name}: cannot be read ({cause(error)})") from None
