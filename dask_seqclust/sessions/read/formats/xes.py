"""XES, the XML event logs of process mining (IEEE 1849). A trace is a session."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from dask_seqclust.errors import InputError
from dask_seqclust.files.sources import Source
from dask_seqclust.sessions.read.fields.columns import NoRowsError
from dask_seqclust.sessions.read.formats import event_tables
from dask_seqclust.sessions.read.formats.opening import SAMPLE_ROWS, Opening
from dask_seqclust.sessions.read.layout import Layout

_NAME = "concept:name"


def recognise(opening: Opening) -> Layout | None:
    start = rb"(?s)(\xef\xbb\xbf)?\s*(<\?.*?\?>\s*|<!--.*?-->\s*)*+<(\w+:)?log[\s>]"
    if opening.source is None or not re.match(start, opening.head):
        return None
    if not (events := list(islice(_events(opening.source), SAMPLE_ROWS))):
        raise NoRowsError(f"{opening.name}: has no trace with events")
    # An attribute of the log's own, such as "user" or "url", takes no role from the standard's.
    standard = {"page_column": _NAME, "session_column": f"case:{_NAME}", "visitor_column": "none"}
    standard["time_column"] = "time:timestamp" if "time:timestamp" in events[0] else "none"
    given: dict[str, Any] = {
        option: getattr(opening.options, option) or name for option, name in standard.items()
    }
    options = replace(opening.options, **given)
    layout = event_tables.recognise(Opening.of_frame(events, opening.name, "XES", options))
    assert layout is not None
    roles = {role: layout.roles[role] for role in layout.roles if f"{role}_column" in standard}
    return replace(layout, roles=roles, load=_events)


def _events(source: Source) -> Iterator[dict[str, str]]:
    """Each event's attributes, and its trace's after "case:", as process miners name them."""
    seen = Counter[str]()
    with source.open() as stream:
        try:
            for _, trace in ElementTree.iterparse(stream):
                if trace.tag.rpartition("}")[2] != "trace":
                    continue
                case = _attributes(trace, "case:")
                seen[name := case.get(f"case:{_NAME}", "trace")] += 1
                case[f"case:{_NAME}"] = name if seen[name] == 1 else f"{name}/{seen[name]}"
                yield from (case | _attributes(event) for event in trace.iterfind("{*}event"))
                trace.clear()
        except ElementTree.ParseError as error:
            raise InputError(
                f"{source.name}: the XML is damaged ({error}); export it again"
            ) from None


def _attributes(holder: ElementTree.Element, prefix: str = "") -> dict[str, str]:
    return {prefix + key: a.get("value", "") for a in holder if (key := a.get("key"))}
