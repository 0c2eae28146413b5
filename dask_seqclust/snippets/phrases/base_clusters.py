"""Base clusters: finding them in a trie or a pruned net, scoring, merging and ranking them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from dask_seqclust.snippets.phrases.labels import Labeller
from dask_seqclust.snippets.phrases.net import Net, Node
from dask_seqclust.snippets.phrases.pruning import Branch
from dask_seqclust.snippets.results import Cluster, Clustering, Result, Settings
from dask_seqclust.snippets.similar.weights import weigh

# As many as a user will read, and Carrot2's number.
CLUSTERS_SHOWN = 15
# Zamir and Etzioni's limit, which keeps the merge's pairs few.
BASE_CLUSTERS_MERGED = 500
SCORING_WEIGHT = 0.3


@dataclass(frozen=True)
class BaseCluster:
    node: Node
    members: frozenset[int]
    score: float


# A final cluster is the base clusters merged into it, the best first.
Merged = list[BaseCluster]


def ssnc_score(size: int, length: int) -> float:
    return float(size * length if 1 < length < 6 else 0)


def stc_score(size: int, length: int) -> float:
    return size * (0.5 if length == 1 else float(min(length, 6)))


def shared_phrases(net: Net, results: Sequence[Result]) -> list[BaseCluster]:
    """STC's base clusters: the phrases of several results that no longer phrase stands for."""
    # As in Zamir and Etzioni's STC, words of the web itself do not score.
    scores = (weigh(net.words, results).naming > SCORING_WEIGHT).tolist()
    shared = [node for node in net.nodes if len(node.members) > 1]
    extended = {node.link for node in shared if node.link and node.link.members == node.members}
    return [
        BaseCluster(node, node.members, stc_score(len(node.members), length))
        for node in shared
        if node not in extended
        and (length := sum(scores[node.starts[0] : node.starts[0] + len(node.phrase)]))
        and all(child.members != node.members for child in node.children.values())
    ]


def pruned_phrases(
    branches: Iterable[Branch], above: frozenset[int] = frozenset()
) -> Iterator[BaseCluster]:
    """SSNC's base clusters: one for each node, with the results on its path from the root."""
    for branch in branches:
        members = above | branch.left
        yield BaseCluster(branch.node, members, ssnc_score(len(members), len(branch.node.phrase)))
        yield from pruned_phrases(branch.children, members)


def merge_overlapping(bases: Sequence[BaseCluster]) -> list[Merged]:
    """STC's rule: join base clusters that share more than half of the members of each."""
    # With a bit for each result, a pair takes one operation on integers.
    waiting = [
        (sum(1 << member for member in base.members), len(base.members) // 2, base)
        for base in ranked(bases)[:BASE_CLUSTERS_MERGED]
    ]
    merged = []
    while waiting:
        component = [waiting.pop(0)]
        for bits, half, _ in component:
            near = [other for other in waiting if half < (bits & other[0]).bit_count() > other[1]]
            for other in near:
                waiting.remove(other)
            component += near
        merged.append(ranked(base for _, _, base in component))
    return merged


def merge_contained(bases: Sequence[BaseCluster]) -> list[Merged]:
    """SSNC's rule: a base cluster goes into another that has all its words and all its members."""
    merged: list[Merged] = []
    with_word: dict[str, list[Merged]] = {}
    # What contains a base cluster comes before it in this order.
    for base in sorted(bases, key=lambda base: (-len(base.node.phrase), -len(base.members))):
        words = set(base.node.phrase)
        for final in with_word.get(base.node.phrase[0], ()):
            if base.members <= final[0].members and words.issubset(final[0].node.phrase):
                final.append(base)
                break
        else:
            merged.append([base])
            for word in words:
                with_word.setdefault(word, []).append(merged[-1])
    return merged


def ranked(bases: Iterable[BaseCluster]) -> list[BaseCluster]:
    return sorted(bases, key=lambda base: (-base.score, -len(base.members)))


def best_score(bases: Merged) -> float:
    return bases[0].score


def results_covered(bases: Merged) -> float:
    """Unlike `best_score`, it does not put a few copies of one sentence ahead of a topic."""
    return float(len(_members(bases)))


def final_clusters(
    merged: Iterable[Merged],
    net: Net,
    settings: Settings,
    score: Callable[[Merged], float] = best_score,
) -> Clustering:
    """Rank merged base clusters, and name each by the first of its phrases that is free."""
    labeller = Labeller(net.words, settings)
    clusters: list[Cluster] = []
    for bases in sorted(merged, key=lambda bases: (-score(bases), -len(bases[0].members))):
        members = tuple(sorted(_members(bases)))
        if len(members) < settings.min_size:
            continue
        if label := labeller.first_free(
            (base.node.starts, len(base.node.phrase)) for base in bases
        ):
            clusters.append(Cluster(label, members, score(bases)))
        if len(clusters) == (settings.max_clusters or CLUSTERS_SHOWN):
            break
    return Clustering(tuple(clusters), *net.size)


def _members(bases: Merged) -> set[int]:
    return {member for base in bases for member in base.members}
