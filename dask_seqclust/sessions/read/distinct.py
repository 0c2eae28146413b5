"""Runs costly logic once for each distinct value of a column."""

from collections.abc import Callable

import polars as pl


def per_distinct(values: pl.Series, derive: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
    """`derive(values)`, for a `derive` that gives a row for each value."""
    distinct = values.unique().alias("\0key")
    derived = derive(distinct).with_columns(distinct)
    keys = values.to_frame("\0key")
    joined = keys.join(derived, on="\0key", how="left", nulls_equal=True, maintain_order="left")
    return joined.drop("\0key")
