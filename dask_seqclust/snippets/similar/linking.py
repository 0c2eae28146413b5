"""Groups results by their similarities: average link down to a cut, then single moves."""

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

Matrix = NDArray[np.float32]
Groups = NDArray[np.intp]

# Moves end by themselves, nearly always within five rounds.
MOST_ROUNDS = 20


def average_link(similarity: Matrix, cut: float) -> Groups:
    """Merge groups while their mean similarity is above `cut`. Gives each result's group."""
    if len(similarity) == 1:
        return np.zeros(1, np.intp)
    top = similarity.max()
    tree = linkage(top - squareform(similarity, checks=False), "average")
    return np.asarray(fcluster(tree, top - cut, "distance") - 1, np.intp)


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
