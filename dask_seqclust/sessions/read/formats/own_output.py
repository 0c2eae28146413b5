"""Tells the results of an earlier run from the inputs that share their folder."""

import re
from collections.abc import Sequence
from posixpath import basename, dirname

from dask_seqclust.files.sources import Source

_TABLES = (
    "assignments|clusters|traits|make_up|goals_by|funnel|timeline|changes|k_range|discrepancy"
    "|single_pages"
)
_RESULT = rf"(summary|model(\.earlier-\d+)?)\.json|({_TABLES})\.(csv|parquet)|.*\.(html|svg|png)"
_MATRIX = r"\.npy$|\.zarr/"


def without_results(sources: Sequence[Source]) -> list[Source]:
    """The sources, but for what `sessions cluster`, `assign` and `distances` wrote among them."""
    summaries = (source for source in sources if basename(source.name) == "summary.json")
    folders = {dirname(source.name) for source in summaries if b'"clusters"' in source.read(2**24)}

    def is_result(source: Source) -> bool:
        beside = dirname(source.name) in folders and re.fullmatch(_RESULT, basename(source.name))
        return bool(beside or re.search(_MATRIX, source.name))

    return [source for source in sources if not is_result(source)] or list(sources)
