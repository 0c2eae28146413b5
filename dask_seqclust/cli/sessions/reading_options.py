"""The argument and options by which a command reads sessions."""

import functools
from collections.abc import Callable
from typing import Any

import click

_FLAG: dict[str, Any] = {"is_flag": True, "default": None}
_COUNT: dict[str, Any] = {"type": click.IntRange(min=1), "metavar": "N"}
_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "format": (
        "What the input is, if it is not recognised.",
        {"type": click.Choice(["auto", "log", "table", "sequences"])},
    ),
    "log_format": ("The server's Apache or nginx format string.", {}),
    "encoding": ("The text's encoding, if it is not recognised.", {}),
    "page_column": ("The column of pages or event names.", {"metavar": "NAME"}),
    "time_column": ("The column of times.", {"metavar": "NAME"}),
    "visitor_column": ("The column of user ids.", {"metavar": "NAME"}),
    "session_column": ('The column of session ids, or "none" to use --gap.', {"metavar": "NAME"}),
    "date_order": (
        "How to read a date like 03/04/2026.",
        {"type": click.Choice(["day-first", "month-first"])},
    ),
    "timezone": ("The zone of times that name none.  [default: UTC]", {"metavar": "ZONE"}),
    "gap": ("A longer pause starts a session.  [default: 30]", {"metavar": "MINUTES"}),
    "since": ("Read from this date or time on.", {"metavar": "TIME"}),
    "until": ("Read up to this date or time, without it.", {"metavar": "TIME"}),
    "methods": ('The methods that count, or "all".  [default: GET,POST]', {"metavar": "LIST"}),
    "statuses": (
        'The statuses that count, or "all".  [default: 2xx,304, and 302,303 after POST]',
        {"metavar": "LIST"},
    ),
    "events": (
        'The events that count, or "all".  [default: page views, if there are any]',
        {"metavar": "LIST"},
    ),
    "keep_assets": ("Count images, scripts and downloads as pages.", _FLAG),
    "keep_bots": ("Keep self-declared bots.", _FLAG),
    "keep_query": (
        'The query parameters that are part of a page, "all" or "none".  '
        "[default: those that the site routes by]",
        {"metavar": "LIST"},
    ),
    "merge_sites": ("Treat the same path on several sites as one page.", _FLAG),
    "keep_visitors": ("Write a log's addresses and agents, not opaque numbers.", _FLAG),
    "keep_tokens": ("Leave e-mail addresses and tokens in paths unmasked.", _FLAG),
    "group": (
        "Group ids and rare pages under their parent path.  [default: auto]",
        {"type": click.Choice(["auto", "none"])},
    ),
    "depth": ("Keep only the first N segments of each path.", _COUNT),
    "patterns": (
        'A file of your own groups, such as "/shop/*/reviews Reviews".',
        {"type": click.Path(exists=True, dir_okay=False)},
    ),
    "collapse_repeats": ("Count a page that repeats at once as one view.", _FLAG),
    "min_length": ("Set aside sessions with fewer pages.", _COUNT),
    "where": (
        "Only sessions with COLUMN=VALUE, page=PAGE or entry=PAGE. May be repeated.",
        {"multiple": True, "metavar": "CONDITION"},
    ),
}


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add INPUT... and the options, and pass `inputs` and `reading` for `read_sessions`.

    `reading` holds only what the user gave. Both are checked here, before any cluster starts.
    """

    @functools.wraps(command)
    def with_reading(*, inputs: tuple[str, ...], **options: Any) -> None:
        from dask_seqclust.files.sources import find_sources
        from dask_seqclust.sessions.read.formats.own_output import left_out, without_results
        from dask_seqclust.sessions.read.options import Options
        from dask_seqclust.sessions.read.selection import columns_of

        given = {name: options.pop(name) for name in _OPTIONS}
        reading = {name: value for name, value in given.items() if value not in (None, ())}
        Options.checked(reading)
        columns_of(given["where"])
        sources = without_results(named := find_sources(inputs))
        for note in left_out(named, set(sources)):
            click.echo(note, err=True)
        command(inputs=sources, reading=reading, **options)

    decorated: Callable[..., None] = with_reading
    for name, (explanation, settings) in reversed(_OPTIONS.items()):
        flag = "--" + name.replace("_", "-")
        decorated = click.option(flag, name, help=explanation, **settings)(decorated)
    return click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)(decorated)
