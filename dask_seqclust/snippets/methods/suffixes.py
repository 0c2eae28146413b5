"""The two methods that cluster by shared phrases alone: the paper's SSNC, and classic STC."""

from collections.abc import Sequence

from dask_seqclust.snippets.phrases.base_clusters import (
    final_clusters,
    merge_contained,
    merge_overlapping,
    pruned_phrases,
    results_covered,
    shared_phrases,
)
from dask_seqclust.snippets.phrases.net import build_net, shared_part
from dask_seqclust.snippets.phrases.pruning import compact, prune
from dask_seqclust.snippets.results import Clustering, Result, Settings
from dask_seqclust.snippets.words.meanings import meaning_key, stem_key
from dask_seqclust.snippets.words.text import clean


def ssnc(results: Sequence[Result], query: str, settings: Settings) -> Clustering:
    """Semantic suffix net clustering (Janruang and Guha, 2012)."""
    net = build_net(clean(results, query, settings, meaning_key))
    bases = list(pruned_phrases(compact(prune(net))))
    return final_clusters(merge_contained(bases), net, settings)


def stc(results: Sequence[Result], query: str, settings: Settings) -> Clustering:
    """Suffix tree clustering (Zamir and Etzioni, 1998)."""
    trie = shared_part(clean(results, query, settings, stem_key))
    return final_clusters(
        merge_overlapping(shared_phrases(trie, results)), trie, settings, results_covered
    )
