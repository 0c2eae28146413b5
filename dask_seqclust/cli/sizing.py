"""Whether a command's input is so small that worker processes would only delay it."""

from collections.abc import Sequence
from pathlib import Path

from dask_seqclust.errors import InputError
from dask_seqclust.files.locations import is_url
from dask_seqclust.files.sources import find_sources

# Sessions are read and aligned outside the GIL, so threads serve them longer than they do queries.
SMALL_BYTES = {"sessions": 4 * 2**20, "snippets": 2**20}
_PACKING = 10
_PACKED_INSIDE = (".parquet", ".xlsx")


def is_small(command: str, inputs: Sequence[str] | None) -> bool:
    try:
        if not inputs or not all(map(_can_look_ahead, inputs)):
            return False
        sources = find_sources(inputs)
    except (InputError, OSError, RuntimeError):  # the command will say so
        return True
    size = sum(
        (source.size or 0) * (_PACKING if source.packed or source.suffix in _PACKED_INSIDE else 1)
        for source in sources
    )
    return size <= SMALL_BYTES[command.partition(" ")[0]]


def _can_look_ahead(name: str) -> bool:
    """A pipe can be read only once, and asking for a URL takes time."""
    path = Path(name.removeprefix("file://")).expanduser()
    is_pipe = name == "-" or (path.exists() and not (path.is_file() or path.is_dir()))
    return not (is_pipe or is_url(name))
