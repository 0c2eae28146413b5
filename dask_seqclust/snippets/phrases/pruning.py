"""Net pruning: merges related suffixes through their links, and compacts what is left."""

from dataclasses import dataclass, field

from dask_seqclust.snippets.phrases.net import Net, Node


@dataclass(eq=False)
class Branch:
    """A node of the pruned tree. `left` has the results whose suffixes stop at it."""

    node: Node
    left: set[int] = field(default_factory=set)
    children: "list[Branch]" = field(default_factory=list)


def prune(net: Net) -> list[Branch]:
    """The branches that stay at the root. Each, in order of appearance, absorbs related ones."""
    at_root = {head: head.members for head in net.root.children.values()}
    return [_absorb(head, at_root, net) for head in net.root.children.values() if at_root[head]]


def compact(branches: list[Branch]) -> list[Branch]:
    """Join each node that holds no result to its only child."""
    compacted = []
    for branch in branches:
        while not branch.left and len(branch.children) == 1:
            branch = branch.children[0]
        compacted.append(Branch(branch.node, branch.left, compact(branch.children)))
    return compacted


def _absorb(head: Node, at_root: dict[Node, frozenset[int]], net: Net) -> Branch:
    """Grow the branch of `head`, moving its results' suffixes into it from `at_root`."""
    results = at_root[head]
    # A meaning relates the results of a branch if two of them have it.
    needed = min(2, len(results))
    moved: dict[Node, frozenset[int]] = {}

    def grow(node: Node, suffix: Node) -> Branch:
        # Case 2 if these are all the results of `suffix`, which then leaves the root.
        # Case 3 if they are not: the others stay there.
        moved[suffix] = at_root[suffix] & results
        at_root[suffix] -= results
        branch = Branch(node)
        onward: dict[str, frozenset[int]] = {}
        for meaning, child in node.children.items():
            linked = _linked_head(child)
            if linked in moved:
                continue  # Case 1: the link leads back into this branch, so the parent keeps them.
            related = at_root[linked] & results
            if len(related) >= needed and related & child.members:
                onward[meaning] = related
                branch.children.append(grow(child, linked))
        for start in suffix.starts:
            result = int(net.words.owners[start])
            if result in moved[suffix] and result not in onward.get(net.words.keys[start + 1], ()):
                branch.left.add(result)
        return branch

    return grow(head, head)


def _linked_head(node: Node) -> Node:
    """The root's branch that the suffix links lead to: that of the phrase's last meaning."""
    while node.link and node.link.phrase:
        node = node.link
    return node
