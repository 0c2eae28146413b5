"""`read_sessions`: from any input to `Sessions`."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from dask_seqclust.errors import InputError
from dask_seqclust.runtime.feed import surviving
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.read import graph
from dask_seqclust.sessions.read.fields.columns import MissingColumnError
from dask_seqclust.sessions.read.finishing import finish
from dask_seqclust.sessions.read.inputs import find_inputs
from dask_seqclust.sessions.read.options import COLUMN_OPTIONS, Options, from_rules


def read_sessions(
    source: Any, *, rules: Mapping[str, Any] | None = None, **options: Any
) -> Sessions:
    """Read access logs, event tables or ready sequences into sessions.

    Parameters
    ----------
    source
        A file, folder, glob, fsspec URL or "-", a list of them, or a pandas, polars or Dask frame.
    rules
        The `rules` of earlier sessions, to read this input the same way. Options override them.
    **options
        Those of `sessions read`, with underscores: `gap=15`, `page_column="screen"`,
        `group="none"`. `keep_columns` lists input columns to add to the result's `table`.

    Returns
    -------
    Sessions
        In order of their start, or else of the input. Its `reading` accounts for every line.
    """
    inherited, learned = from_rules(rules)
    given = {name: value for name, value in options.items() if value is not None}
    chosen = Options.checked(inherited | given)
    try:
        inputs = find_inputs(source, chosen)
    except MissingColumnError:
        if not inherited.keys() & COLUMN_OPTIONS:
            raise
        # A later export may have the usual names for columns that once had to be named.
        others = {name: value for name, value in inherited.items() if name not in COLUMN_OPTIONS}
        inputs = find_inputs(source, Options.checked(others | given))
    layouts = [entry.layout for entry in inputs]
    for layout in layouts if chosen.since or chosen.until else []:
        if not layout.roles.keys() & {"time", "start"}:
            raise InputError(f"{layout.name}: has no times, so --since and --until cannot apply")
    read = graph.read_logs if layouts[0].kind in ("log", "events") else graph.read_ready
    return finish(surviving(partial(read, inputs, chosen, learned)), layouts, chosen)
