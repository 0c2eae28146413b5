"""What a worker does with one query: cluster it, or find it in the store, and score it."""

import json
import time
from dataclasses import dataclass, field

import msgspec

from dask_seqclust.errors import InputError
from dask_seqclust.runtime.store import Store
from dask_seqclust.snippets.batch.stored import stored_name
from dask_seqclust.snippets.cluster import cluster_results
from dask_seqclust.snippets.read.queries import Queries, Query
from dask_seqclust.snippets.results import Cluster, Clustering, Result, Settings
from dask_seqclust.snippets.scores import BASELINES, Scores, score

_WARM_UP = (Result("green tea leaves"), Result("green tea"), Result("black tea leaves"))


@dataclass(frozen=True)
class Outcome:
    """One method on one query. `line` is its line of `clusters.jsonl`; `seconds` is CPU time."""

    query: str
    method: str
    line: str
    scores: Scores = field(default_factory=Scores)
    clusters: int | None = None
    seconds: float | None = None
    nodes: int | None = None
    branches: int | None = None
    error: str | None = None
    from_store: bool = False


@dataclass(frozen=True)
class Work:
    """What all tasks of a batch share. `fingerprint` goes into stored names."""

    methods: tuple[str, ...]
    settings: Settings
    store: Store | None
    fingerprint: str

    def run(self, queries: Queries) -> list[Outcome]:
        # Word tables and models load here: outside the timings, and failing the job, not a query.
        for method in self.methods:
            if method not in BASELINES:
                cluster_results(_WARM_UP, "", method, self.settings)
        return [self._outcome(query, method) for query in queries for method in self.methods]

    def _outcome(self, query: Query, method: str) -> Outcome:
        if method in BASELINES:
            groups = BASELINES[method](len(query.ids))
            return Outcome(query.name, method, "", score(groups, query.gold), len(groups))
        name = stored_name(self.fingerprint, method, query) if self.store else ""
        if self.store and (saved := self.store.load(name)):
            clustering, seconds = msgspec.json.decode(saved, type=tuple[Clustering, float])
            return scored(query, method, clustering, seconds, from_store=True)
        start = time.thread_time()
        try:
            clustering = cluster_results(query.results, query.terms, method, self.settings)
        except Exception as error:  # whatever it is, the other queries go on
            cause = str(error) if isinstance(error, InputError) else repr(error)
            return failed(query, method, cause)
        seconds = round(time.thread_time() - start, 6)
        if self.store:
            self.store.save(name, msgspec.json.encode([clustering, seconds], enc_hook=float))
        return scored(query, method, clustering, seconds)


def scored(
    query: Query,
    method: str,
    clustering: Clustering,
    seconds: float | None = None,
    from_store: bool = False,
) -> Outcome:
    """Without `seconds` the clusters are another tool's, and what they cost is unknown."""
    clusters = clustering.clusters
    return Outcome(
        query.name,
        method,
        _line(query, clusters),
        score([cluster.members for cluster in clusters], query.gold),
        len(clusters),
        seconds,
        None if seconds is None else clustering.nodes,
        None if seconds is None else clustering.branches,
        from_store=from_store,
    )


def failed(query: Query, method: str, cause: str) -> Outcome:
    return Outcome(query.name, method, _line(query, (), error=cause), error=cause)


def _line(query: Query, clusters: tuple[Cluster, ...], **more: str) -> str:
    clustered = {at for cluster in clusters for at in cluster.members}
    line = {
        "query": query.name,
        "clusters": [
            {
                "label": one.label,
                "members": [query.ids[at] for at in one.members],
                "score": one.score,
            }
            for one in clusters
        ],
        "other": [name for at, name in enumerate(query.ids) if at not in clustered],
    }
    return json.dumps(line | more, ensure_ascii=False)
