"""A table with a row for each event."""

import polars as pl

from dask_seqclust.sessions.read.events import PAGE_VIEW
from dask_seqclust.sessions.read.fields import columns
from dask_seqclust.sessions.read.fields.times import are_serial_days
from dask_seqclust.sessions.read.formats.opening import Opening
from dask_seqclust.sessions.read.layout import Layout


def recognise(opening: Opening) -> Layout | None:
    if not opening.table.headed:
        return None
    sample, layout = opening.table.sample, opening.table.layout
    roles, vendor = columns.find_columns(sample, opening.options, layout.name, layout.records)

    def sampled(role: str) -> pl.Series:
        present = [sample[column] for column in roles.get(role, ()) if column in sample.columns]
        blank = pl.Series([None] * len(sample), dtype=pl.String)
        return sample.select(pl.coalesce(*present, blank)).to_series()

    views = sampled("event").str.contains(PAGE_VIEW) & sampled("page").is_not_null()
    return opening.table.laid_out(
        format=f"{vendor.name} ({layout.format})" if vendor else layout.format,
        roles=roles,
        vendor=vendor,
        serial_days=are_serial_days(sampled("time")),
        has_page_views=bool(views.any()),
    )
