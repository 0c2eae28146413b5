"""A table with a row for each event."""

from dataclasses import replace

import polars as pl

from dask_seqclust.files.columns import matching
from dask_seqclust.sessions.read.events import count_page_views
from dask_seqclust.sessions.read.fields.identity import zero_is_nobody
from dask_seqclust.sessions.read.fields.roles import find_roles
from dask_seqclust.sessions.read.fields.times import are_serial_days
from dask_seqclust.sessions.read.fields.vendors import find_vendor
from dask_seqclust.sessions.read.formats.opening import Opening
from dask_seqclust.sessions.read.layout import Layout

_UNFINISHED = "(?i:schedule|assign|reassign|start|suspend|resume)"


def recognise(opening: Opening) -> Layout | None:
    table = opening.table
    if not table.headed:
        return None
    sample, format = table.sample.select(pl.col(pl.String)), table.layout.format
    vendor = find_vendor(sample.columns)
    roles = find_roles(sample, vendor, opening.options, opening.name, table.layout.records)
    skipped = {
        column: values
        for name, values in (vendor.skipped if vendor else {}).items()
        for column in matching([name], [c for c in sample.columns if "." not in c])
    }
    # A process log may have each activity twice: as it starts, and as it is complete.
    for column in matching(["lifecycle:transition", "lifecycle"], sample.columns):
        if (sample[column].str.to_lowercase() == "complete").any():
            skipped[column] = _UNFINISHED
    ids = (name for role in ("visitor", "user") for name in roles.get(role, ()))
    layout = table.laid_out(
        format=f"{vendor.name} ({format})" if vendor else format,
        roles=roles,
        vendor=vendor,
        skipped=skipped,
        zeroed=tuple(name for name in ids if name in sample and zero_is_nobody(sample[name])),
    )
    unseen = (pl.lit(None, pl.String).alias(name) for name in layout.columns if name not in sample)
    rows = sample.with_columns(unseen).select(**layout.values())
    views = bool(count_page_views(rows, layout))
    serial_days = "time" in rows and are_serial_days(rows["time"])
    return replace(layout, serial_days=serial_days, has_page_views=views)
