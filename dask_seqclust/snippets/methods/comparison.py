"""The four other methods of the SSNC paper's comparison, as far as that paper describes them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import log
from operator import truediv

from dask_seqclust.snippets.languages import ENGLISH
from dask_seqclust.snippets.phrases.base_clusters import (
    BaseCluster,
    final_clusters,
    merge_contained,
    merge_overlapping,
    results_covered,
    shared_phrases,
    ssnc_score,
)
from dask_seqclust.snippets.phrases.net import Net, Node, build_net, shared_part
from dask_seqclust.snippets.results import Clustering, Result, Settings
from dask_seqclust.snippets.words.meanings import KeyByLanguage, hypernym, meaning_key, stem_key
from dask_seqclust.snippets.words.text import clean
from dask_seqclust.snippets.words.tokens import normal_form, words_in
from dask_seqclust.snippets.words.vocabulary import BREAK

N_GRAM = 3
# The share of the results that must have a sequence for it to be frequent.
SUPPORT = 0.02


def stc_gssn(results: Sequence[Result], query: str, settings: Settings) -> Clustering:
    """STC's base clusters and merge, over the net of meanings."""
    net = shared_part(clean(results, query, settings, meaning_key))
    return final_clusters(
        merge_overlapping(shared_phrases(net, results)), net, settings, results_covered
    )


def sstc(results: Sequence[Result], query: str, settings: Settings) -> Clustering:
    """A tree of meanings, pruned without the help of suffix links."""
    tree = build_net(clean(results, query, settings, meaning_key))
    bases = [
        BaseCluster(node, node.members, ssnc_score(len(node.members), len(node.phrase)))
        for node in _pruned_tree(tree)
        if all(child.members != node.members for child in node.children.values())
    ]
    return final_clusters(merge_contained(bases), tree, settings)


def msrc(results: Sequence[Result], query: str, settings: Settings) -> Clustering:
    """Phrases of up to three stems, ranked by their salience."""
    words = clean(results, query, settings, stem_key)
    trie = shared_part(words, depth=N_GRAM)
    properties = [_salience(node, trie) for node in trie.nodes]
    largest = [max(column) or 1 for column in zip(*properties, strict=True)]
    bases = [
        BaseCluster(node, node.members, sum(map(truediv, values, largest)))
        for node, values in zip(trie.nodes, properties, strict=True)
    ]
    return final_clusters(merge_overlapping(bases), trie, settings)


def cfwms(results: Sequence[Result], query: str, settings: Settings) -> Clustering:
    """Frequent sequences of two or more unions of synonyms and hypernyms."""
    words = clean(results, query, settings, _union_key(results, query, settings))
    tree = build_net(words, shared_by=max(2, round(SUPPORT * len(results))))
    bases = [base for base in shared_phrases(tree, results) if len(base.node.phrase) > 1]
    return final_clusters(merge_overlapping(bases), tree, settings)


def _pruned_tree(tree: Net) -> Iterator[Node]:
    """The nodes of the root's branches, less each branch that an earlier one holds whole."""
    held: set[tuple[str, frozenset[int]]] = set()
    for meaning, head in tree.root.children.items():
        if (meaning, head.members) not in held:
            branch = [head]
            for node in branch:
                held.add((node.phrase[-1], node.members))
                branch.extend(node.children.values())
            yield from branch


def _salience(node: Node, trie: Net) -> tuple[float, float, float]:
    """TF-IDF, length, and independence: how varied the words before and after the phrase are."""
    keys, count = trie.words.keys, len(node.starts)
    entropy = 0.0
    for offset in (-1, len(node.phrase)):
        beside = Counter(keys[start + offset] for start in node.starts)
        entropy += beside.pop(BREAK, 0) * log(count)  # every break is a context of its own
        entropy += sum(times * log(count / times) for times in beside.values())
    return count * log(trie.words.results / len(node.members)), len(node.phrase), entropy / count


def _union_key(results: Sequence[Result], query: str, settings: Settings) -> KeyByLanguage:
    """A word counts as its hypernym, unless it is itself the hypernym of a word in the results."""
    meaning, forms = (
        meaning_key(ENGLISH),
        clean(results, query, settings, meaning_key).forms.strings(),
    )
    heads = {meaning(kind) for form in forms if (kind := hypernym(normal_form(form)))}
    # Words that are to be dropped must not take their whole kind with them.
    heads |= {meaning(word) for text in (query, *settings.stop_words) for word in words_in(text)}

    def union(word: str) -> str:
        return meaning(word if meaning(word) in heads else hypernym(word) or word)

    return lambda language: union if language == ENGLISH else meaning_key(language)
