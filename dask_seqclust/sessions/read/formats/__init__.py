"""The formats of input. Each recogniser gives the layout of an opening that it knows, or None."""

from dask_seqclust.sessions.read.formats import (
    event_tables,
    logs,
    saved,
    sequences,
    spells,
    w3c,
    wide,
)

# The first that answers is right. Any text splits into words, so sequences come last.
RECOGNISERS = (
    w3c.recognise,
    logs.recognise,
    wide.recognise,
    saved.recognise,
    spells.recognise,
    event_tables.recognise,
    sequences.recognise,
)
