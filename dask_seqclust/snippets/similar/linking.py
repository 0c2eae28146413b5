"""Groups results by their similarities: average link down to a cut, then single moves."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Groups = NDArray[np.intp]

# Moves end by themselves, nearly always within five rounds.
MOST_ROUNDS = 20


def average_link(similarity: Matrix, cut: float) -> Groups:
    """Merge groups while their mean similarity is above `cut`. Gives each result's group.

    This is the nearest-neighbour chain. SciPy's needs twice the memory, and cannot stop early.
    """
    between = similarity.copy()
    np.fill_diagonal(between, -np.inf)
    groups = np.arange(len(between))
    sizes = [1] * len(between)
    open_groups = dict.fromkeys(range(len(between)))
    chain: list[int] = []
    while open_groups:
        chain = chain or [next(reversed(open_groups))]
        last = chain[-1]
        row = between[last]
        nearest = int(row.argmax())
        if row[nearest] <= cut:
            # No merge of others can bring them nearer than the nearest of them is now.
            del open_groups[chain.pop()]
        elif len(chain) > 1 and row[chain[-2]] == row[nearest]:
            gone, kept = chain.pop(), chain.pop()
            size = sizes[gone] + sizes[kept]
            merged = (sizes[gone] * row + sizes[kept] * between[kept]) / size
            between[kept] = between[:, kept] = merged
            between[:, gone] = -np.inf
            groups[groups == gone], sizes[kept] = kept, size
            del open_groups[gone]
        else:
            chain.append(nearest)
    return groups


def settle(similarity: Matrix, groups: Groups, cut: float) -> Groups:
    """Move each result to the group where its similarities exceed `cut` by most in all.

    Average link never undoes an early merge; this does. Every move raises the sum of
    `similarity - cut` within groups (the constant Potts model).
    """
    groups = groups.copy()
    size = len(groups)
    excess = similarity - cut
    np.fill_diagonal(excess, 0)
    stayed = 0
    for step in range(MOST_ROUNDS * size):
        result = step % size
        # An empty group is always among them, with a gain of 0.
        gains = np.bincount(groups, excess[result], size + 1)
        if gains[best := gains.argmax()] > gains[groups[result]]:
            groups[result], stayed = best, 0
        elif (stayed := stayed + 1) == size:
            break
    return groups
