"""Tells the results of an earlier run from the inputs that share their folder."""

import re
from collections.abc import Collection, Sequence
from posixpath import basename, dirname

from dask_seqclust.files.columns import listed
from dask_seqclust.files.sources import Source

_RESULT = r"(summary|model(\.earlier-\d+)?)\.json|(assignments|labels)\.parquet|.*\.(html|svg|png)"
# How each of our tables starts. A user's file may have the same name, but not that too.
TABLE_STARTS = {
    "assignments.csv": b"session,cluster,distance,reason",
    "changes.csv": b"kind,subject,before,after",
    "clusters.csv": b"cluster,name,size,share",
    "discrepancy.csv": b"column,pseudo_f,r2",
    "funnel.csv": b"goal,cluster,sessions,page",
    "goals_by.csv": b"column,value,goal,reached",
    "k_range.csv": b"k,asw,asw_w",
    "make_up.csv": b"column,cluster,value,sessions",
    "mean_time.csv": b"cluster,state,periods",
    "representatives.csv": b"cluster,sequence,coverage",
    "single_pages.csv": b"page,sessions\n",
    "state_distribution.csv": b"cluster,period,state,share",
    "timeline.csv": b"start,cluster,sessions",
    "traits.csv": b"cluster,kind,pages,share",
    "transition_rates.csv": b"cluster,from,to,rate",
}
_MATRIX = r"\.npy$|\.zarr/"


def without_results(sources: Sequence[Source]) -> list[Source]:
    """The sources, but for what `sessions cluster`, `assign` and `distances` wrote among them."""
    summaries = (source for source in sources if basename(source.name) == "summary.json")
    folders = {dirname(one.name) for one in summaries if b'"clusters"' in one.read(2**24)}

    def is_result(source: Source) -> bool:
        name = basename(source.name)
        if start := TABLE_STARTS.get(name):
            return source.read(len(start)) == start
        beside_summary = dirname(source.name) in folders and re.fullmatch(_RESULT, name)
        return bool(beside_summary or re.search(_MATRIX, source.name))

    return [source for source in sources if not is_result(source)] or list(sources)


def left_out(named: Sequence[Source], used: Collection[Source]) -> tuple[str, ...]:
    """A note on the sources that are not used, if there are any."""
    names = [basename(source.name) for source in named if source not in used]
    return (f"Left out as the output of an earlier run: {listed(names)}.",) if names else ()
