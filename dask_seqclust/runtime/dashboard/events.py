"""How a job tells the dashboard of its progress."""

import time
from typing import Any
from weakref import WeakKeyDictionary

from dask_seqclust.runtime.tasks import current_client

_states: WeakKeyDictionary[object, dict[str, Any]] = WeakKeyDictionary()


def publish(kind: str, **fields: object) -> None:
    """Log all that the client's job has told so far. `fields` are plain numbers, text and lists."""
    if client := current_client():
        from dask_seqclust.runtime.dashboard.page import EVENT_TOPIC, announce

        if client not in _states:
            announce(client)
        state, event = _states.setdefault(client, {}), {"time": time.monotonic(), **fields}
        if kind == "matrix":
            state.clear()
        state[kind] = [*state.get(kind, []), event] if kind in ("block", "round") else fields
        state.setdefault("started", event["time"])
        client.log_event(EVENT_TOPIC, fields | state)
