"""A quick look at how the start of an input is read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from dask_seqclust.files.columns import listed
from dask_seqclust.files.sources import Source
from dask_seqclust.sessions.read.account import describe_reading
from dask_seqclust.sessions.read.inputs import find_inputs
from dask_seqclust.sessions.read.options import Learned, Options
from dask_seqclust.sessions.read.reader import read_inputs
from dask_seqclust.sessions.wording import path_text, shorten

_FILES, _SESSIONS, _STEPS = 8, 5, 10


def preview_lines(sources: Sequence[Source], given: Mapping[str, Any]) -> list[str]:
    """Lines on the format, the columns and the first sessions, from the start of the first file."""
    # Those that choose a few sessions might leave none of the first.
    options = replace(Options.checked(given), since=None, until=None)
    first = find_inputs(sources[:_FILES], options)[0]
    sessions = read_inputs([replace(first, start_only=True)], options, Learned())
    layout = first.layout
    lines = [f"From the start of {layout.name}:", *describe_reading(sessions.reading)]
    if unused := [name for name in layout.fields if name not in (*layout.columns, "referrer")]:
        lines.insert(3, f"Not used: {listed(unused)}.")
    if layout.states and layout.kept:
        lines.insert(3, f"Kept: {listed(list(layout.kept))}.")
    assert sessions.facts is not None
    for name, pages in islice(zip(sessions.facts["session"], sessions, strict=True), _SESSIONS):
        lines.append(f"  {shorten(str(name), 40)}: {path_text(pages, _STEPS)}")
    return lines
