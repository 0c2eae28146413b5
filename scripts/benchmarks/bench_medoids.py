"""The exact and the sampled search beside FasterPAM and OneBatchPAM, on two cores."""

from collections import Counter
from functools import partial
from pathlib import Path

import kmedoids
import numpy as np
from harness import data_folder, seconds, table, warm_cluster
from onebatch import OneBatchPAM
from session_data import FILES, Lists, as_text, distinct_sample, levenshtein, load

import dask_seqclust as sc


def fasterpam(sessions: Lists, k: int) -> None:
    text = as_text(sessions)
    kmedoids.fasterpam(levenshtein(text, text, threads=2).T, k, random_state=0, n_cpu=1)


def onebatch(sessions: Lists, k: int) -> None:
    counted = Counter(map(tuple, sessions))
    text, weights = as_text(list(counted)), np.array(list(counted.values()), np.float32)
    size = int(100 * np.log(k * len(text)))  # OneBatchPAM's own choice
    batch = [text[at] for at in np.random.default_rng(0).choice(len(text), size, replace=False)]
    model = OneBatchPAM(k, distance="precomputed", random_state=0)
    model.fit(levenshtein(text, batch, threads=2), sample_weight=weights)


def exact_beside_fasterpam(data: Path) -> None:
    row = table(
        "Exact search, 15,000 distinct sessions (targets: no slower; loss at most +0.2%)",
        *("Data", "k", "RapidFuzz + FasterPAM, s", "Ours, s", "Loss over FasterPAM's median, %"),
    )
    for name in FILES:
        sessions = distinct_sample(load(data, name), 15_000)
        matrix = sc.pairwise_distances(sessions).compute(scheduler="sync")
        for k in (10, 20, 50):
            model = sc.SessionKMedoids(k, search="exact")
            own, theirs = (
                seconds(partial(model.fit, sessions)),
                seconds(partial(fasterpam, sessions, k), 2),
            )
            runs = [kmedoids.fasterpam(matrix.T, k, random_state=s, n_cpu=1) for s in range(5)]
            median = np.median(
                [matrix[:, run.medoids].min(axis=1).sum(dtype=float) for run in runs]
            )
            row(name, k, theirs, own, 100 * (model.inertia_ / median - 1))


def sampled_beside_onebatch(data: Path) -> None:
    row = table(
        "Sampled search, all sessions (target: no slower)",
        *("Data", "k", "De-duplication + RapidFuzz + OneBatchPAM, s", "Ours, s"),
    )
    for name in FILES:
        sessions = load(data, name)
        for k in (10, 20, 50):
            fit = sc.SessionKMedoids(k, search="sample").fit
            row(name, k, seconds(partial(onebatch, sessions, k)), seconds(partial(fit, sessions)))


if __name__ == "__main__":
    with warm_cluster():
        exact_beside_fasterpam(data_folder())
        sampled_beside_onebatch(data_folder())
