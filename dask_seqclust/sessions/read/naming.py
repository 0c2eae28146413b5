"""The names that the rules of an earlier reading give to bare pages."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from dask_seqclust.sessions.read import addresses, grouping, routing, urls
from dask_seqclust.sessions.read.options import Options, from_rules


def page_names(pages: Sequence[str], rules: Mapping[str, Any]) -> list[str]:
    """Each page as `read_sessions` would have named it. A name that it gave stays as it is."""
    if not rules:
        return list(pages)
    inherited, learned = from_rules(rules)
    options = Options.checked(inherited)
    if learned.routes is not None:  # ready sequences keep their queries
        parts = urls.split_urls(pl.Series(pages, dtype=pl.String))
        parts = parts.with_columns(site=addresses.site_name(pl.col("authority")))
        pages = routing.name_pages(parts, options, learned, sites=1).to_list()
    return grouping.group_pages(pages, options, learned)[0]
