"""Keeps finished results in a folder or at a URL, so that a job can resume."""

import zlib
from dataclasses import dataclass

import fsspec

FORMAT = b"seqclust-store-1"


@dataclass(frozen=True)
class Store:
    """Named byte strings. A name must hold a digest of everything that its value depends on."""

    url: str

    def load(self, name: str) -> memoryview | None:
        """The saved value, or None if it is missing or damaged."""
        try:
            with fsspec.open(f"{self.url}/{name}", "rb") as file:
                header, value = file.read(len(FORMAT) + 4), file.read()
        except FileNotFoundError:
            return None
        return memoryview(value) if header == _header(value) else None

    def save(self, name: str, value: bytes | memoryview) -> None:
        with fsspec.open(f"{self.url}/{name}", "wb") as file:
            file.write(_header(value))
            file.write(value)


def _header(value: bytes | memoryview) -> bytes:
    return FORMAT + zlib.crc32(value).to_bytes(4)


def open_store(url: str | None) -> Store | None:
    """The store at `url`, for a job to pass to its tasks."""
    return None if url is None else Store(str(url))
