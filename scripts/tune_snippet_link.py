"""Chooses the main parameters of `ssnc-link` by cross-validation, over queries and over sets.

A query is scored with the one setting that did best on the other folds, all data sets counting
equally, and then with the one that did best on the other data sets. TF-IDF with average link has
an easier task: its cut is chosen for each data set, on that set's other folds.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from benchmarks.snippet_peers import data_sets, tf_idf_link
from numpy.typing import NDArray

from dask_seqclust.snippets.methods.link import TUNING, Tuning, ssnc_link
from dask_seqclust.snippets.read.queries import Query
from dask_seqclust.snippets.results import Settings
from dask_seqclust.snippets.scores import score

FOLDS, SHUFFLES = 5, 20
PEER_CUTS = (0.002, 0.005, 0.01, 0.0125, 0.015, 0.0175, 0.02, 0.025, 0.03, 0.04)
GRID = [
    Tuning(
        replace(TUNING.english, vectors=TUNING.english.vectors * scale),
        replace(TUNING.others, vectors=TUNING.others.vectors * scale),
        cut,
        joining,
    )
    for scale in (0.5, 1, 2)
    for cut in (0.13, 0.16, 0.19, 0.22, 0.26)
    for joining in (0.35, 0.48, 0.6)
]


def ari_and_f(clusters: Sequence[Sequence[int]], query: Query) -> tuple[float, float]:
    scores = score(clusters, query.gold)
    return scores.ari, scores.f


def link_scores(query: Query, tuning: Tuning) -> tuple[float, float]:
    clusters = ssnc_link(query.results, query.terms, Settings(), tuning).clusters
    return ari_and_f([cluster.members for cluster in clusters], query)


def held_out(scores: NDArray[np.float64], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """From ARI and F by query and setting, those of each query at the other folds' best setting."""
    random = np.random.default_rng(0)
    total = np.zeros((len(scores), 2))
    for _ in range(SHUFFLES):
        folds = random.permutation(len(scores)) % FOLDS
        for tested in (folds == fold for fold in range(FOLDS)):
            total[tested] += scores[tested, (weights[~tested] @ scores[~tested, :, 0]).argmax()]
    return total / SHUFFLES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    options = parser.parse_args()
    sets = data_sets(options.data / "snippets")
    queries = [query for part in sets.values() for query in part]
    set_of = np.array([name for name, part in sets.items() for _ in part])
    weights = np.array([1 / len(sets[name]) for name in set_of])

    ours = np.array([[link_scores(q, tuning) for tuning in GRID] for q in queries])
    peer = np.array([[ari_and_f(tf_idf_link(q, cut), q) for cut in PEER_CUTS] for q in queries])
    ours_held = held_out(ours, weights)

    print("| Data set | Queries held out | Set held out | TF-IDF | Gain in ARI | Better on |")
    print("|---|---|---|---|---|---|")
    for name in sets:
        own = set_of == name
        peer_held = held_out(peer[own], weights[own])
        set_held = ours[own, (weights[~own] @ ours[~own, :, 0]).argmax()]
        means = (scores.mean(axis=0) for scores in (ours_held[own], set_held, peer_held))
        gain = ours_held[own, 0] - peer_held[:, 0]
        print(
            f"| {name} | {' | '.join(f'{ari:.3f} / {f:.3f}' for ari, f in means)} "
            f"| {gain.mean():+.3f} ± {gain.std(ddof=1) / len(gain) ** 0.5:.3f} "
            f"| {(gain > 0).sum()} of {len(gain)} |"
        )
    means = weights @ ours[:, :, 0] / len(sets)
    print(f"Best on all queries: {GRID[means.argmax()]}, mean ARI {means.max():.3f}")
    print(f"In use: {TUNING}, mean ARI {means[GRID.index(TUNING)]:.3f}")


if __name__ == "__main__":
    main()
