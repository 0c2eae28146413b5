"""Chooses the parameters of `ssnc-link` by cross-validation over queries.

Each query is scored with the parameters that did best on the other folds, and so is TF-IDF with
average link, whose one parameter is its cut. Both data sets count equally and share one setting.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from benchmarks.snippet_peers import DATA_SETS, tf_idf_link
from numpy.typing import NDArray

from dask_seqclust.snippets.methods.link import TUNING, Tuning, ssnc_link
from dask_seqclust.snippets.read import read_queries
from dask_seqclust.snippets.read.queries import Query
from dask_seqclust.snippets.results import Settings
from dask_seqclust.snippets.scores import score

FOLDS, SHUFFLES = 5, 20
PEER_CUTS = (0.005, 0.01, 0.0125, 0.015, 0.0175, 0.02, 0.025, 0.03)
GRID = [
    Tuning(word_vectors, cut, joining)
    for word_vectors in (0.06, 0.13, 0.26)
    for cut in (0.12, 0.14, 0.16, 0.18, 0.21)
    for joining in (0.5, 0.65, 0.8)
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
    sets = {name: list(read_queries(options.data / "snippets" / name)) for name in DATA_SETS}
    queries = [query for part in sets.values() for query in part]
    set_of = np.array([name for name, part in sets.items() for _ in part])
    weights = np.array([1 / len(sets[name]) for name in set_of])

    ours = np.array([[link_scores(q, tuning) for tuning in GRID] for q in queries])
    peer = np.array([[ari_and_f(tf_idf_link(q, cut), q) for cut in PEER_CUTS] for q in queries])
    ours_held, peer_held = held_out(ours, weights), held_out(peer, weights)
    gains = ours_held[:, 0] - peer_held[:, 0]

    print("| Data set | Query | ARI | TF-IDF's | Gain |\n|---|---|---|---|---|")
    for at, query in enumerate(queries):
        figures = f"{ours_held[at, 0]:.3f} | {peer_held[at, 0]:.3f} | {gains[at]:+.3f}"
        print(f"| {set_of[at]} | {query.name} | {figures} |")
    print()
    for name in sets:
        (ari, f), gain = ours_held[set_of == name].mean(axis=0), gains[set_of == name]
        peer_ari, peer_f = peer_held[set_of == name].mean(axis=0)
        print(
            f"{name}: ARI {ari:.3f}, F {f:.3f}; TF-IDF {peer_ari:.3f}, {peer_f:.3f}; "
            f"gain {gain.mean():+.3f} ± {gain.std(ddof=1) / len(gain) ** 0.5:.3f}, "
            f"better on {(gain > 0).sum()} of {len(gain)} queries"
        )
    means = weights @ ours[:, :, 0] / len(sets)
    print(f"Best on all queries: {GRID[means.argmax()]}, mean ARI {means.max():.3f}")
    print(f"In use: {TUNING}, mean ARI {means[GRID.index(TUNING)]:.3f}")


if __name__ == "__main__":
    main()
