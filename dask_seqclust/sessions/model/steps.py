"""Counts which page follows which, by cluster, in a table of bounded size."""

import json

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.ragged import Indices

# Together these keep a stored table under about 6 MB.
MOST_STEPS = 220_000
MOST_PAGES = 20_000
MOST_NAME_BYTES = 1_000_000
# More visits than this add little that a table of that size can hold.
_MOST_VISITS = 2_500_000
# A history that is seen less often predicts nothing, and could single out a visitor.
_LEAST_SUPPORT = 3
# To save room, a link between two pages goes only when histories this many times as common have.
_HISTORIES_FIRST = 24

HISTORY = 3
# A table has these rows, and a column for each step. Its columns are sorted.
FIELDS = ("last", "second_last", "third_last", "cluster", "next", "count")
CLUSTER, NEXT, COUNT = range(HISTORY, len(FIELDS))
# Pages count from FIRST_PAGE, and clusters from 1, with 0 for none.
FORGOTTEN, START, FIRST_PAGE = range(3)


def common_pages(sessions: Sessions) -> tuple[Indices, Indices]:
    """The codes of the pages worth keeping, commonest first, and their visits."""
    repeats = np.repeat(sessions.weights, sessions.distinct.lengths)
    visits = np.bincount(sessions.distinct.codes, repeats).astype(np.int64)
    codes = np.argsort(-visits, kind="stable")[: min(MOST_PAGES, np.count_nonzero(visits))]
    sizes = np.cumsum([len(json.dumps(sessions.pages[code])) for code in codes])
    codes = codes[sizes <= MOST_NAME_BYTES]
    return codes, visits[codes]


def count_steps(sessions: Sessions, labels: Indices, pages: Indices, history: int) -> Indices:
    """The table of steps among `pages`, each with up to `history` pages before it."""
    cluster_of = np.zeros(len(sessions.distinct), np.int64)
    np.maximum.at(cluster_of, sessions.rows, labels + 1)
    lengths = sessions.distinct.lengths
    weights = sessions.weights * (lengths > 1)
    stride = 1 + lengths[weights > 0].sum() // _MOST_VISITS
    weights = np.diff(np.cumsum(weights) // stride, prepend=0)
    rows = np.flatnonzero(weights)
    kept = sessions.distinct.take(rows)

    recode = np.zeros(len(sessions.pages), np.int64)
    recode[pages] = FIRST_PAGE + np.arange(len(pages))
    visited = recode[kept.codes]
    owner = np.repeat(rows, kept.lengths)[visited != FORGOTTEN]
    visited = visited[visited != FORGOTTEN]

    steps = np.zeros((len(FIELDS), len(visited)), np.int64)
    for back in range(1, history + 1):
        steps[back - 1] = START
        steps[back - 1, back:] = np.where(owner[back:] == owner[:-back], visited[:-back], START)
    steps[CLUSTER], steps[NEXT], steps[COUNT] = cluster_of[owner], visited, weights[owner]
    return _shrink(_merge(steps))


def _shrink(steps: Indices) -> Indices:
    """Forget ever commoner histories, and in the end the rarest links, until the table fits."""
    least = _LEAST_SUPPORT
    while True:
        for back in range(HISTORY - 1, 0, -1):
            # The table is sorted, so the steps that share a history stand together.
            histories = np.diff(steps[: back + 1], prepend=0).any(axis=0).cumsum(dtype=np.int64)
            steps[back, _support(histories, steps[COUNT]) < least] = FORGOTTEN
        if rare := least // _HISTORIES_FIRST:
            steps = steps[:, _support(_rank(steps[[0, NEXT]]), steps[COUNT]) > rare]
        steps = _merge(steps)
        if steps.shape[1] <= MOST_STEPS:
            return steps
        least *= 2


def _merge(steps: Indices) -> Indices:
    """Sort the steps, and add up the counts of equal ones."""
    places = _rank(steps[:COUNT])
    counts = np.bincount(places, steps[COUNT])
    example = np.empty(len(counts), np.int64)
    example[places] = np.arange(len(places))
    return np.vstack([steps[:COUNT, example], counts.astype(np.int64)])


def _support(groups: Indices, counts: Indices) -> NDArray[np.number]:
    """For each step, the total count of its group."""
    return np.bincount(groups, counts)[groups]


def _rank(fields: Indices) -> Indices:
    """Each column's place among the distinct columns, in order."""
    keys = np.zeros(fields.shape[1], np.int64)
    for field in fields:
        radix = int(field.max(initial=0)) + 1
        if (int(keys.max(initial=0)) + 1) * radix >= 2**63:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * radix + field
    return np.unique(keys, return_inverse=True)[1]
