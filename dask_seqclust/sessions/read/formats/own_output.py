"""Tells the results of an earlier run from the inputs that share their folder."""

import re
from collections.abc import Collection, Sequence
from posixpath import basename, dirname

from dask_seqclust.files.columns import listed
from dask_seqclust.files.sources import Source

_RESULT = r"(summary|model(\.earlier-\d+)?)\.json|(assignments|labels)\.parquet|.*\.(html|svg|png)"
_TABLE = (
    r"(assignments|clusters|traits|make_up|goals_by|funnel|timeline|changes|k_range|discrepancy"
    r"|single_pages)\.csv"
)
_MATRIX = r"\.npy$|\.zarr/"


def without_results(sources: Sequence[Source]) -> list[Source]:
    """The sources, but for what `sessions cluster`, `assign` and `distances` wrote among them."""

    def folders_with(name: str, mark: bytes, within: int) -> set[str]:
        named = (source for source in sources if basename(source.name) == name)
        return {dirname(source.name) for source in named if mark in source.read(within)}

    folders = {
        _RESULT: folders_with("summary.json", b'"clusters"', 2**24),
        _TABLE: folders_with("assignments.csv", b"session,cluster,", 30),
    }

    def is_result(name: str) -> bool:
        ours = (pattern for pattern in folders if dirname(name) in folders[pattern])
        return any(re.fullmatch(p, basename(name)) for p in ours) or bool(re.search(_MATRIX, name))

    return [source for source in sources if not is_result(source.name)] or list(sources)


def left_out(named: Sequence[Source], used: Collection[Source]) -> tuple[str, ...]:
    """A note on the sources that are not used, if there are any."""
    names = [basename(source.name) for source in named if source not in used]
    return (f"Left out as the output of an earlier run: {listed(names)}.",) if names else ()
