"""`read_sessions`: from any input to `Sessions`."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import partial
from os import PathLike
from typing import Any

from dask_seqclust.errors import InputError
from dask_seqclust.runtime import progress
from dask_seqclust.runtime.feed import surviving
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.read import graph
from dask_seqclust.sessions.read.fields.columns import MissingColumnError
from dask_seqclust.sessions.read.finishing import check_sessions, finish
from dask_seqclust.sessions.read.inputs import Input, find_inputs
from dask_seqclust.sessions.read.options import COLUMN_OPTIONS, Learned, Options, from_rules
from dask_seqclust.sessions.read.selection import columns_of, select_where


@progress.job("Reading sessions")
def read_sessions(
    source: Any,
    *,
    rules: Mapping[str, Any] | None = None,
    format: str | None = None,
    log_format: str | None = None,
    encoding: str | None = None,
    page_column: str | None = None,
    time_column: str | None = None,
    visitor_column: str | None = None,
    session_column: str | None = None,
    date_order: str | None = None,
    timezone: str | None = None,
    gap: float | str | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    methods: Iterable[str] | None = None,
    statuses: Iterable[str | int] | None = None,
    events: Iterable[str] | None = None,
    keep_assets: bool | None = None,
    keep_bots: bool | None = None,
    keep_query: Iterable[str] | None = None,
    merge_sites: bool | None = None,
    keep_visitors: bool | None = None,
    keep_tokens: bool | None = None,
    group: str | None = None,
    depth: int | None = None,
    patterns: Iterable[str] | PathLike[str] | None = None,
    collapse_repeats: bool | None = None,
    min_length: int | None = None,
    keep_columns: Iterable[str] | None = None,
    where: str | Sequence[str] = (),
) -> Sessions:
    """Read access logs, event tables or ready sequences into sessions.

    Parameters
    ----------
    source
        A file, folder, glob, fsspec URL or "-", a list of them, or a pandas, polars or Dask frame.
    rules
        The `rules` of earlier sessions, to read this input the same way. Options override them.
    keep_columns
        Input columns to add to the result's `table`. A log also has "device" and "source".
    where
        Conditions that each session must meet: "device=mobile", "page=/cart", "entry=/".
    format, log_format, ..., min_length
        The options of `sessions read`. None takes the value in `rules`, or else the default.

    Returns
    -------
    Sessions
        In order of their start, or else of the input. Its `reading` accounts for every line.
    """
    given = {name: value for name, value in locals().items() if value is not None}
    given["keep_columns"] = [*Options.checked(given).keep_columns, *columns_of(where)]
    inherited, learned = from_rules(rules)
    chosen = Options.checked(inherited | given)
    try:
        inputs = find_inputs(source, chosen)
    except MissingColumnError:
        if not inherited.keys() & COLUMN_OPTIONS:
            raise
        # A later export may have the usual names for columns that once had to be named.
        others = {name: value for name, value in inherited.items() if name not in COLUMN_OPTIONS}
        inputs = find_inputs(source, Options.checked(others | given))
    sessions = read_inputs(inputs, chosen, learned)
    if rules is None:
        check_sessions(sessions, inputs[0].layout, given)
    return select_where(sessions, where)


def read_inputs(inputs: Sequence[Input], options: Options, learned: Learned) -> Sessions:
    layouts = [entry.layout for entry in inputs]
    for layout in layouts if options.since or options.until else []:
        if not layout.timed:
            raise InputError(f"{layout.name}: has no times, so --since and --until cannot apply")
    read = graph.read_ready if layouts[0].ready else graph.read_logs
    return finish(surviving(partial(read, inputs, options, learned)), layouts, options)
