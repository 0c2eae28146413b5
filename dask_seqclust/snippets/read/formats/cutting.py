"""Cuts a file into chunks of whole records, and holds the limits on their length."""

from collections.abc import Callable, Iterator

from dask_seqclust.errors import InputError
from dask_seqclust.files import chunks
from dask_seqclust.files.chunks import Chunk, Cutting
from dask_seqclust.files.sources import Source
from dask_seqclust.files.text import decode, encoding_of, is_wide

MAX_ROW_BYTES = 16 * 2**20  # a line of a table
MAX_RECORD_BYTES = 64 * 2**20  # a response, or a result, in JSON or XML
HEAD_BYTES = 2**16

Split = Callable[[bytes], tuple[bytes, bytes]]


def fixed_encoding(file: Source, head: bytes, given: str | None) -> str | None:
    """The encoding that all chunks must be read in. With None, each chunk shows its own."""
    if given or b"\0" in head or head.startswith((b"\xff\xfe", b"\xfe\xff")):
        found = encoding_of(head, file.name, given)
        return found if given or is_wide(found) else None
    return None


def chunk_text(chunk: Chunk, name: str, encoding: str | None) -> str:
    return decode(chunk.data, name, "utf-8" if is_wide(encoding) else encoding)


def record_chunks(file: Source, encoding: str | None, split: Split) -> Iterator[Chunk]:
    """`split` parts the whole records at the start of some bytes from the rest."""
    offset, rest, enough = 0, b"", chunks.CHUNK_BYTES
    for fresh in chunks.pieces(file, encoding):
        rest += fresh
        if len(rest) < enough:
            continue
        whole, rest = split(rest)
        if len(rest) > MAX_RECORD_BYTES:
            raise InputError(
                f"{file.name}: a record is longer than the limit of {MAX_RECORD_BYTES // 2**20} "
                "MB; ask for fewer results or fields, or save one response or result a line"
            )
        if whole:
            yield Chunk(whole, offset, len(whole))
            offset += len(whole)
        # A long record is searched for its end only each time that it has doubled.
        enough = min(max(2 * len(rest), chunks.CHUNK_BYTES), MAX_RECORD_BYTES + 1)
    yield Chunk(rest, offset, len(rest))


def whole_text(file: Source, encoding: str | None = None, max_line: int = MAX_ROW_BYTES) -> str:
    """All of a file that is needed at once, unless a line passes the limit."""
    encoding = fixed_encoding(file, file.read(HEAD_BYTES), encoding)
    parts = chunks.stream_chunks(file, Cutting(encoding, max_line=max_line))
    return "".join(chunk_text(chunk, file.name, encoding) for chunk in parts)
