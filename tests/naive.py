"""Slow and obvious versions of the session algorithms, straight from their definitions."""

from collections import Counter
from functools import cache
from itertools import groupby, pairwise

import numpy as np

COUNTING = ("sabdm", "nw", "sam", "lcs", "levenshtein")


def sabdm_count(a, b, match=2, mismatch=-1, gap=-1, border="paper"):
    """Enumerate every best alignment, then every chain of them."""
    edge = gap if border == "paper" else 0
    score = {(i, 0): i * edge for i in range(len(a) + 1)}
    score |= {(0, j): j * edge for j in range(len(b) + 1)}

    def moves(i, j):
        same = a[i - 1] == b[j - 1]
        diagonal = ((i - 1, j - 1), match if same else mismatch, int(same))
        return [diagonal, ((i - 1, j), gap, 0), ((i, j - 1), gap, 0)]

    cells = [(i, j) for i in range(1, len(a) + 1) for j in range(1, len(b) + 1)]
    for cell in cells:
        score[cell] = max(0, *(score[source] + gain for source, gain, _ in moves(*cell)))
    best = max(score.values())
    if best == 0:
        return 0

    @cache
    def tracebacks(cell):
        if 0 in cell or score[cell] == 0:
            return {(cell, 0)}
        return {
            (stop, matches + matched)
            for source, gain, matched in moves(*cell)
            if score[source] + gain == score[cell]
            for stop, matches in tracebacks(source)
        }

    alignments = [(*found, end) for end in cells if score[end] == best for found in tracebacks(end)]

    @cache
    def longest_chain(i, j):
        return max(
            (
                matches + longest_chain(*end)
                for stop, matches, end in alignments
                if stop[0] >= i and stop[1] >= j
            ),
            default=0,
        )

    return longest_chain(0, 0)


def sabdm_count_by_recurrence(a, b, match=2, mismatch=-1, gap=-1, border="paper"):
    """The two passes on Python's unbounded numbers, for sessions too long to enumerate."""
    edge, best = gap if border == "paper" else 0, None
    for _ in range(2):
        above, chained, highest = [(j * edge, 0) for j in range(len(b) + 1)], [0] * (len(b) + 1), 0
        for i, page in enumerate(a, 1):
            row = [(i * edge, 0)]
            for j, other in enumerate(b, 1):
                same = page == other
                score, count = max(
                    (above[j - 1][0] + (match if same else mismatch), above[j - 1][1] + same),
                    (above[j][0] + gap, above[j][1]),
                    (row[-1][0] + gap, row[-1][1]),
                )
                chained[j] = max(chained[j], chained[j - 1], count if 0 < score == best else 0)
                row.append((score, count) if score > 0 else (0, chained[j]))
                highest = max(highest, score)
            above = row
        best = highest
    return chained[-1]


def global_alignment(a, b, match, mismatch, gap):
    """The best score, and the most matches that reach it."""
    above = [(j * gap, 0) for j in range(len(b) + 1)]
    for i, page in enumerate(a, 1):
        row = [(i * gap, 0)]
        for j, other in enumerate(b, 1):
            same = page == other
            diagonal = (above[j - 1][0] + (match if same else mismatch), above[j - 1][1] + same)
            row.append(max(diagonal, *((s + gap, c) for s, c in (above[j], row[-1]))))
        above = row
    return above[-1]


def distance(a, b, metric="sabdm", **scores):
    longer = max(len(a), len(b))
    if metric == "sam":
        return len(a) + len(b) - 2 * global_alignment(a, b, 1, 0, 0)[0]
    count = {
        "sabdm": lambda: sabdm_count(a, b, **scores),
        "nw": lambda: global_alignment(a, b, 1, 0, -2)[1],
        "lcs": lambda: global_alignment(a, b, 1, 0, 0)[0],
        "levenshtein": lambda: longer + global_alignment(a, b, 0, -1, -1)[0],
    }[metric]()
    return (longer - count) / max(longer, 1)


def least_edits(a, b, substitution, gap):
    above = [sum(map(gap, b[:j])) for j in range(len(b) + 1)]
    for x in a:
        row = [above[0] + gap(x)]
        for j, y in enumerate(b):
            row.append(min(above[j] + substitution(x, y), above[j + 1] + gap(x), row[j] + gap(y)))
        above = row
    return above[-1]


def optimal_matching(a, b, cost, indel=1):
    return least_edits(a, b, lambda x, y: 0 if x == y else cost(x, y), lambda _: indel)


def spell_matching(a, b, cost, indel=1, spell_cost=0.5):
    def substitution(x, y):
        if x[0] == y[0]:
            return spell_cost * abs(x[1] - y[1])
        return cost(x[0], y[0]) + spell_cost * (x[1] + y[1] - 2)

    a, b = ([(state, len(list(run))) for state, run in groupby(side)] for side in (a, b))
    return least_edits(a, b, substitution, lambda x: indel + spell_cost * (x[1] - 1))


def hamming(a, b, cost):
    return sum(cost(x, y) for x, y in zip(a, b, strict=True) if x != y)


def transition_costs(sessions, weights):
    steps, left = Counter(), Counter()
    for session, weight in zip(sessions, weights, strict=True):
        for x, y in pairwise(session):
            steps[x, y] += weight
            left[x] += weight
    return lambda x, y: 2 - steps[x, y] / (left[x] or 1) - steps[y, x] / (left[y] or 1)


def dynamic_hamming(a, b, sessions, weights):
    steps = [transition_costs([s[t : t + 2] for s in sessions], weights) for t in range(len(a) - 1)]
    around = pairwise([steps[0], *steps, steps[-1]])
    places = zip(a, b, around, strict=True)
    return sum(before(x, y) + after(x, y) for x, y, (before, after) in places if x != y)


def best_swap_gain(distances, weights, medoids):
    """How much the best single swap would lower the loss."""
    distances, medoids = np.asarray(distances, float), list(medoids)
    loss = weights @ distances[:, medoids].min(axis=1)
    gains = []
    for dropped in medoids:
        others = [medoid for medoid in medoids if medoid != dropped]
        kept = distances[:, others].min(axis=1, initial=np.inf)
        gains.append(loss - (weights @ np.minimum(distances, kept[:, None])).min())
    return max(gains)


def random_sessions(seed, count, pages=8, longest=12, shortest=1):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(shortest, longest + 1, count)
    return [rng.integers(pages, size=length).tolist() for length in lengths]
