"""The formats of input. Each recogniser gives the layout of an opening that it knows, or None."""

from dask_seqclust.sessions.read.formats import (
    event_tables,
    given_logs,
    headerless,
    logs,
    nested_events,
    saved,
    sequences,
    spells,
    w3c,
    wide,
    xes,
)

# The first that answers is right. Any text splits into words, so sequences come last.
RECOGNISERS = (
    given_logs.recognise,
    xes.recognise,
    w3c.recognise,
    logs.recognise,
    headerless.recognise,
    nested_events.recognise,
    wide.recognise,
    saved.recognise,
    spells.recognise,
    event_tables.recognise,
    sequences.recognise,
)
