"""The generalized suffix net: a trie of all suffixes of the results' clauses, with suffix links."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from dask_seqclust.snippets.words.text import Words
from dask_seqclust.snippets.words.vocabulary import BREAK

# No longer phrase scores, or makes a label.
LONGEST_PHRASE = 5


@dataclass(eq=False, slots=True)
class Node:
    """A phrase. It stands at the positions `starts` of the words, in the results `members`.

    `link` is the suffix link: the node of the same phrase without its first word.
    """

    phrase: tuple[str, ...]
    starts: list[int]
    members: frozenset[int]
    link: "Node | None" = None
    children: "dict[str, Node]" = field(default_factory=dict)


@dataclass(frozen=True)
class Net:
    """`nodes` has all but the root, shorter phrases first, and then in order of appearance."""

    words: Words
    root: Node
    nodes: list[Node]
    size: tuple[int, int]  # the number of nodes, and of the root's branches


def build_net(words: Words, depth: int = LONGEST_PHRASE, shared_by: int = 1) -> Net:
    """The net of the phrases of up to `depth` words that are in `shared_by` results or more.

    Over stems, and with its links unused, it is the suffix trie of STC.
    """
    keys, owner = words.keys, words.owners.tolist().__getitem__
    root = Node((), list(range(len(keys))), frozenset(range(words.results)))
    nodes = [root]
    # The list grows a level at a time, so a link's target is there before the link is made.
    for node in nodes:
        length = len(node.phrase)
        if length == depth:
            break
        continuations = defaultdict(list)
        for start in node.starts:
            continuations[keys[start + length]].append(start)
        continuations.pop(BREAK, None)
        for key, starts in continuations.items():
            if len(starts) < shared_by or len(members := frozenset(map(owner, starts))) < shared_by:
                continue
            link = node.link.children[key] if node.link else root
            node.children[key] = child = Node((*node.phrase, key), starts, members, link)
            nodes.append(child)
    return Net(words, root, nodes[1:], (len(nodes) - 1, len(root.children)))


def shared_part(words: Words, depth: int = LONGEST_PHRASE) -> Net:
    """The phrases that results share, with the size of the whole net.

    Nine nodes in ten belong to one result. A method that has no use for them only counts them.
    """
    shifted = [words.keys[shift:] for shift in range(depth)]
    levels = [
        len({phrase for phrase in zip(*shifted[:length], strict=False) if BREAK not in phrase})
        for length in range(1, depth + 1)
    ]
    return replace(build_net(words, depth, shared_by=2), size=(sum(levels), levels[0]))
