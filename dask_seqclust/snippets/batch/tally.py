"""Counts a batch's outcomes as they pass, in memory that does not grow with them."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import isnan

from dask_seqclust.snippets.batch.outcomes import Outcome
from dask_seqclust.snippets.scores import BASELINES

FAILURES_NAMED = 20


@dataclass
class BatchTally:
    """The sizes of the input are known from the start. `named` has the first failures."""

    methods: tuple[str, ...]
    queries: int
    results: int
    labelled: int
    clusters: int = 0
    failed: int = 0
    successes: int = 0
    stored: int = 0
    named: list[str] = field(default_factory=list)
    _aris: dict[str, tuple[float, int]] = field(default_factory=lambda: defaultdict(lambda: (0, 0)))

    def count(self, outcomes: list[Outcome]) -> None:
        outcomes = [one for one in outcomes if one.method not in BASELINES]
        causes: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for one in outcomes:
            self.clusters += one.clusters or 0
            self.successes += not one.error
            if one.error:
                causes[one.query][one.error].append(one.method)
            if not isnan(one.scores.ari):
                total, count = self._aris[one.method]
                self._aris[one.method] = total + one.scores.ari, count + 1
        self.failed += len(causes)
        self.stored += len({one.query for one in outcomes if one.from_store})
        for query, found in list(causes.items())[: FAILURES_NAMED - len(self.named)]:
            each = (f"({', '.join(methods)}): {error}" for error, methods in found.items())
            self.named.append(f'"{query}" {", ".join(each)}')

    @property
    def mean_aris(self) -> dict[str, float]:
        return {method: total / count for method, (total, count) in self._aris.items()}

    def describe(self) -> str:
        queries = _counted(self.queries, "query", "queries")
        results = _counted(self.results, "result", "results")
        made = _counted(self.clusters, "cluster", "clusters")
        return f"{queries}, {results}: {made} by {', '.join(self.methods)}"

    def describe_failures(self) -> str:
        """A line on the queries that failed, or nothing."""
        rest = ["the results name the others"] if self.failed > len(self.named) else []
        named = "; ".join(self.named + rest)
        return f"{self.failed:,} of {self.queries:,} queries failed: {named}" if named else ""


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
