"""Base clusters: finding them in a trie or a pruned net, scoring, merging and ranking them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from dask_seqclust.snippets.labels import Labeller
from dask_seqclust.snippets.net import Net, Node
from dask_seqclust.snippets.pruning import Branch
from dask_seqclust.snippets.results import Cluster, Clustering, Settings

# As many as a user will read, and Carrot2's number.
CLUSTERS_SHOWN = 15
# Zamir and Etzioni's limit, which keeps the merge's pairs few.
BASE_CLUSTERS_MERGED = 500


@dataclass(frozen=True)
class BaseCluster:
    node: Node
    members: frozenset[int]
    score: float


# A final cluster is the base clusters merged into it, the best first.
Merged = list[BaseCluster]
MergeRule = Callable[[Sequence[BaseCluster]], list[Merged]]


def ssnc_score(size: int, length: int) -> float:
    return float(size * length if 1 < length < 6 else 0)


def stc_score(size: int, length: int) -> float:
    return size * (0.5 if length == 1 else float(min(length, 6)))


def shared_phrases(net: Net) -> list[BaseCluster]:
    """STC's base clusters: the phrases of several results that no longer phrase stands for."""
    shared = [node for node in net.nodes if len(node.members) > 1]
    extended = {node.link for node in shared if node.link and node.link.members == node.members}
    return [
        BaseCluster(node, node.members, stc_score(len(node.members), len(node.phrase)))
        for node in shared
        if node not in extended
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
    waiting = ranked(bases)[:BASE_CLUSTERS_MERGED]
    merged = []
    while waiting:
        component = [waiting.pop(0)]
        for base in component:
            apart: list[BaseCluster] = []
            for other in waiting:
                shared = len(base.members & other.members)
                overlaps = 2 * shared > len(base.members) and 2 * shared > len(other.members)
                (component if overlaps else apart).append(other)
            waiting = apart
        merged.append(ranked(component))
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


def final_clusters(merged: Iterable[Merged], net: Net, settings: Settings) -> Clustering:
    """Name each merged cluster, best first, by the best of its phrases that is free."""
    labeller = Labeller(net.words, settings)
    clusters: list[Cluster] = []
    for bases in sorted(merged, key=lambda bases: (-bases[0].score, -len(bases[0].members))):
        members = tuple(sorted({member for base in bases for member in base.members}))
        if len(members) < settings.min_size:
            continue
        if label := labeller.first_free(base.node for base in bases):
            clusters.append(Cluster(label, members, bases[0].score))
        if len(clusters) == CLUSTERS_SHOWN:
            break
    return Clustering(tuple(clusters), *net.size)
