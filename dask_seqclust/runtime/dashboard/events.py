"""How a job tells the dashboard of its progress."""

from dask_seqclust.runtime.tasks import current_client


def publish(kind: str, **fields: object) -> None:
    """`fields` are plain numbers, text and lists."""
    if client := current_client():
        from dask_seqclust.runtime.dashboard.page import EVENT_TOPIC, ensure_page

        ensure_page(client)
        client.log_event(EVENT_TOPIC, {"kind": kind, **fields})
