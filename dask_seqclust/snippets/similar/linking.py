"""Groups results by their similarities: average link down to a cut, then single moves."""

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import inner
from dask_seqclust.snippets.kernels import ShortKernel
from dask_seqclust.snippets.words.numbering import ABSENT, Numbers, numbered

Matrix = NDArray[np.float32]

# Moves end by themselves, nearly always within five rounds.
MOST_ROUNDS = 20


def average_link(similarity: Matrix, cut: float) -> Numbers:
    """Merge groups while their mean similarity is above `cut`. Gives each result's group."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    size = len(similarity)
    if size == 1:
        return np.zeros(1, np.int64)
    pairs = squareform(similarity, checks=False)
    top = max(float(pairs.max()), cut)
    tree = linkage(np.subtract(top, pairs, dtype=np.float64), "average")
    # `fcluster` would take longer to check the tree than `linkage` took to grow it.
    roots = list(range(2 * size))
    merges = tree[tree[:, 2] < top - cut, :2].astype(int).tolist()
    for merged, (left, right) in reversed(list(enumerate(merges, size))):
        roots[left] = roots[right] = roots[merged]
    return numbered(np.array(roots[:size]))[0]


def settle(similarity: Matrix, groups: Numbers, cut: float) -> Numbers:
    """Move each result to the group where its similarities exceed `cut` by most in all.

    Average link never undoes an early merge; this does. Every move raises the sum of
    `similarity - cut` within groups (the constant Potts model). The diagonal must be 0.
    A result whose group is `ABSENT` begins in none.
    """
    settled, size = groups.copy(), len(groups)
    sums = np.zeros((size + 1, size), np.float32)
    _move(similarity, float(cut), settled, np.zeros(size + 1, np.int64), sums)
    return settled


@ShortKernel
def _move(similarity: Matrix, cut: float, groups: Numbers, sizes: Numbers, sums: Matrix) -> None:
    """`sums[group]` follows the sum of its members' rows. The group `unused` is always empty."""
    size, unused, stayed = len(groups), 0, 0
    for result in range(size):
        if groups[result] != ABSENT:
            _add(sums[groups[result]], similarity[result], 1)
            sizes[groups[result]] += 1
            unused = max(unused, groups[result] + 1)
    for step in range(MOST_ROUNDS * size):
        result = step % size
        own = best = groups[result]
        most = -np.inf
        if own != ABSENT:
            sizes[own] -= 1
            most = sums[own, result] - cut * sizes[own] if sizes[own] else 0.0
        for group in range(unused + 1):
            gain = sums[group, result] - cut * sizes[group] if sizes[group] else 0.0
            if gain > most:
                best, most = group, gain
        sizes[best] += 1
        if best != own:
            if own != ABSENT:
                _add(sums[own], similarity[result], -1)
            _add(sums[best], similarity[result], 1)
            groups[result], unused, stayed = best, max(unused, best + 1), 0
        stayed += 1
        if stayed > size:
            break


@inner
def _add(total: Matrix, row: Matrix, sign: int) -> None:
    for at in range(len(total)):
        total[at] += np.float32(sign) * row[at]
