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
    size, means = len(similarity), similarity.astype(np.float64)
    np.fill_diagonal(means, -np.inf)
    groups = np.arange(size)
    _merge(means, float(cut), np.ones(size), np.empty(size, np.int64), groups)
    return numbered(groups)[0]


@ShortKernel
def _merge(
    means: NDArray[np.float64],
    cut: float,
    sizes: NDArray[np.float64],
    chain: Numbers,
    groups: Numbers,
) -> None:
    """Follow nearest neighbours until two are each other's. SciPy takes longer to check its input.

    A group goes by its first result.
    """
    for first in range(len(groups)):
        chain[0], depth = first, int(sizes[first] > 0)
        while depth:
            last, before = chain[depth - 1], chain[depth - 2] if depth > 1 else ABSENT
            nearest, most = before, cut if before == ABSENT else means[last, before]
            for other in range(first, len(groups)):
                if means[last, other] > most:
                    nearest, most = other, means[last, other]
            if nearest == ABSENT:
                break
            if nearest != before:
                chain[depth], depth = nearest, depth + 1
                continue
            kept, gone = min(last, before), max(last, before)
            share = sizes[gone] / (sizes[kept] + sizes[gone])
            for other in range(first, len(groups)):
                mean = (1 - share) * means[kept, other] + share * means[gone, other]
                means[kept, other], means[other, kept], means[other, gone] = mean, mean, -np.inf
            sizes[kept], sizes[gone], groups[gone] = sizes[kept] + sizes[gone], 0, kept
            depth = max(depth - 2, 1)
        groups[first] = groups[groups[first]]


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
