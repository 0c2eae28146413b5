"""Finds, for groups of results, the phrases of the net that tell each from the others."""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import heapify, heappop, heappush

import numpy as np

from dask_seqclust.snippets.languages import web_words
from dask_seqclust.snippets.phrases.labels import is_short
from dask_seqclust.snippets.phrases.net import LONGEST_PHRASE, Net, Node, build_net
from dask_seqclust.snippets.words.text import BREAK, Words
from dask_seqclust.snippets.words.tokens import has_han, is_number

# A few words of Chinese or Japanese are this many characters.
LONGEST_HAN_PHRASE = 12
# What a label is worth by its number of words: a name says more than a word, a sentence no more.
BY_LENGTH = (0, 1, 1.8, 2.1, 2.1, *[2.0] * LONGEST_HAN_PHRASE)
# What is left of its worth after each flaw.
FLAWED = 0.3
# ... and if it is never in a title, or never has capitals.
PLAIN = 0.75
# A phrase with the same word beside it more often than this is a fragment.
FRAGMENT = 0.7

# Less merit, then a number that breaks ties, so that a heap gives the best first.
Candidate = tuple[float, int, Node]


def label_net(words: Words) -> Net:
    """The net of the phrases that several results share, as deep as a label can be long."""
    depth = LONGEST_HAN_PHRASE if has_han("".join(words.tokens)) else LONGEST_PHRASE
    return build_net(words, depth, shared_by=2)


def telling_phrases(net: Net, groups: Sequence[Sequence[int]]) -> list[Iterator[Node]]:
    """For each group its phrases, the best first, each with only its places in that group."""
    group_of = {member: at for at, group in enumerate(groups) for member in group}
    shared: list[list[Candidate]] = [[] for _ in groups]
    for order, node in enumerate(net.nodes):
        for at, count in Counter(map(group_of.get, node.members)).items():
            if at is not None and count > 1:
                # Many of the group have it, and few others.
                merit = count * count / len(node.members) * BY_LENGTH[len(node.phrase)]
                shared[at].append((-merit, order, node))
    return [
        _phrases(candidates, frozenset(group), net)
        for candidates, group in zip(shared, groups, strict=True)
    ]


def _phrases(shared: list[Candidate], group: frozenset[int], net: Net) -> Iterator[Node]:
    yield from _best_first(shared, group, net.words)
    # The group shares no phrase that is free, or it is one result.
    yield from _best_first(_unshared(group, net), group, net.words)


def _unshared(group: frozenset[int], net: Net) -> list[Candidate]:
    keys = net.words.keys
    candidates: list[Candidate] = []
    for member in sorted(group):
        for start in net.words.positions(member):
            for end in range(start + 1, start + LONGEST_PHRASE + 1):
                if keys[end - 1] == BREAK:
                    break
                node = Node(tuple(keys[start:end]), [start], frozenset([member]))
                candidates.append((-BY_LENGTH[end - start], len(candidates), node))
    return candidates


def _best_first(waiting: list[Candidate], group: frozenset[int], words: Words) -> Iterator[Node]:
    # Form only lowers merit, so most candidates need never be looked at.
    heapify(waiting)
    judged: list[Candidate] = []
    while waiting or judged:
        if judged and (not waiting or judged[0] < waiting[0]):
            yield heappop(judged)[2]
            continue
        merit, order, node = heappop(waiting)
        starts = [start for start in node.starts if words.owners[start] in group]
        own = Node(node.phrase, starts, node.members & group)
        if form := _form(own, words):
            heappush(judged, (merit * form, order, own))


def _form(node: Node, words: Words) -> float:
    """From 0 for a phrase that cannot be a label to 1 for one that reads as a whole name."""
    length = len(node.phrase)
    own = [at for at, key in enumerate(node.phrase) if key not in words.query]
    if not own or all(map(is_number, node.phrase)):
        return 0
    if not any(is_short(words.spelling(start, length)) for start in node.starts):
        return 0

    spelt = [words.spelling(node.starts[0] + at) for at in own]
    is_web = [word.lower() in web_words() for word in spelt]
    # A Han character of the query is also part of other words.
    from_query = [key for key in node.phrase if key in words.query and not has_han(key)]
    flaws = [
        bool(from_query) and not words.query.issubset(node.phrase),
        is_web[0],
        is_web[-1] and not (len(own) > 1 and spelt[-1].istitle()),
        all(is_web),
        *(_is_continued(node, offset, words) for offset in (-1, length)),
    ]
    in_title = int(np.count_nonzero(words.in_title[node.starts])) / len(node.starts)
    capitals = sum(not text.islower() for text in spelt) / len(spelt)
    # However long the query, it counts as one word.
    form = BY_LENGTH[min(length, len(own) + 1)] / BY_LENGTH[length]
    for share in (in_title, capitals):
        form *= PLAIN + (1 - PLAIN) * share
    return min(1, form) * FLAWED ** sum(flaws)


def _is_continued(node: Node, offset: int, words: Words) -> bool:
    beside = sorted([words.keys[start + offset] for start in node.starts])
    # A word that is beside it more often than not is the median.
    usual = beside[len(beside) // 2]
    return usual != BREAK and beside.count(usual) > FRAGMENT * len(beside)
