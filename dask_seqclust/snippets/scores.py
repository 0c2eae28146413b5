"""Scores one query's ranked clusters against its gold classes."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import nan

# Without a cap, one cluster for every word would match every class well.
CLUSTERS_READ = 10
# The clusters that take no thought, for a number of results.
BASELINES: dict[str, Callable[[int], list[Collection[int]]]] = {
    "all-in-one": lambda size: [range(size)] if size else [],
    "singletons": lambda size: [(at,) for at in range(size)],
}


@dataclass(frozen=True)
class Scores:
    """A score that is not defined, as for a query without labelled results, is NaN."""

    ari: float = nan
    precision: float = nan
    recall: float = nan
    f: float = nan
    coverage: float = nan


def score(clusters: Sequence[Collection[int]], gold: Sequence[Sequence[str]]) -> Scores:
    """Score `clusters`, each the positions of its members, best cluster first.

    `gold` has the classes of each result, and none for a result that is not labelled.
    """
    first_cluster = {at: rank for rank in reversed(range(len(clusters))) for at in clusters[rank]}
    coverage = len(first_cluster) / len(gold) if gold else nan
    labelled = [at for at, classes in enumerate(gold) if classes]
    if not labelled:
        return Scores(coverage=coverage)
    ari = adjusted_rand_index(
        [gold[at][0] for at in labelled],
        [first_cluster.get(at, -1 - at) for at in labelled],
    )
    return Scores(ari, *_best_matches(clusters[:CLUSTERS_READ], gold), coverage)


def adjusted_rand_index(truth: Sequence[Hashable], found: Sequence[Hashable]) -> float:
    in_truth, in_found = _pairs_within(truth), _pairs_within(found)
    in_both = _pairs_within(zip(truth, found, strict=True))
    if in_both == in_truth == in_found:
        return 1.0
    expected = in_truth * in_found / (len(truth) * (len(truth) - 1) // 2)
    return (in_both - expected) / ((in_truth + in_found) / 2 - expected)


def _pairs_within(groups: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(groups).values())


def _best_matches(
    clusters: Sequence[Collection[int]], gold: Sequence[Sequence[str]]
) -> tuple[float, float, float]:
    """Precision, recall and F1 of each class's best cluster, averaged by class size."""
    sizes = Counter(name for classes in gold for name in classes)
    best: dict[str, tuple[float, float, float]] = {}
    for members in clusters:
        labelled = [gold[at] for at in members if gold[at]]
        for name, shared in Counter(name for classes in labelled for name in classes).items():
            f = 2 * shared / (len(labelled) + sizes[name])
            if name not in best or f > best[name][2]:
                best[name] = shared / len(labelled), shared / sizes[name], f
    precision, recall, f = (
        sum(match[measure] * sizes[name] for name, match in best.items()) / sizes.total()
        for measure in range(3)
    )
    return precision, recall, f
