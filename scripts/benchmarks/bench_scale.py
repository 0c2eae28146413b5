"""Every pair of MSNBC, two cores against one, and the sampled search's loss. Ten minutes."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from harness import command_cost, data_folder, seconds, table, warm_cluster
from session_data import FILES, as_text, distinct_sample, levenshtein, load

import dask_seqclust as sc
from dask_seqclust.sessions.cluster.medoids.exact import swap_until_none
from dask_seqclust.sessions.collection import as_sessions
from dask_seqclust.sessions.matrix.build import compute_panels


def every_pair(data: Path) -> None:
    row = table(
        "`sessions cluster --search exact -k 20` (targets: MSNBC 3 × RapidFuzz; Wikispeedia 4 GiB)",
        *("Data", "RapidFuzz on both cores, s", "Ours, s", "Ratio", "GiB"),
    )
    for name, file in FILES.items():
        sessions = load(data, name)
        text = as_text(distinct_sample(sessions, 20_000))
        scale = (len(set(map(tuple, sessions))) / len(text)) ** 2
        theirs = scale * seconds(partial(levenshtein, text, text, threads=2))
        del sessions
        with tempfile.TemporaryDirectory() as out:
            options = ("--search", "exact", "-k", 20, "--keep-single-page", "-o", out)
            cost = command_cost("sessions", "cluster", data / file, *options)
        row(name, theirs, cost.seconds, cost.seconds / theirs, cost.gib)


def two_cores(data: Path) -> None:
    sessions, times = distinct_sample(load(data, "MSNBC"), 60_000), []
    model = sc.SessionKMedoids(20, search="exact")
    for workers in (1, 2):
        with warm_cluster(workers):
            model.fit(sessions[:8000])
            times.append(seconds(partial(model.fit, sessions), repeats=2))
    row = table("Exact, 60,000 distinct sessions", "1 worker, s", "2 workers, s", "Ratio", "Target")
    row(*times, times[0] / times[1], 1.8)


def sampled_loss(data: Path) -> None:
    row = table(
        "Sampled search, five seeds: loss over the best exact one (target: 0.5%)",
        *("Data", "k", "Exact loss", "Mean, %", "Worst, %"),
    )
    for name in FILES:
        sessions = as_sessions(load(data, name))
        problem = sc.SessionKMedoids().plan(sessions).problem
        panels = compute_panels(problem.layout, problem.shared, problem.measure, None)
        for k in (10, 20, 50):
            fits = [
                sc.SessionKMedoids(k, search="sample", random_state=s).fit(sessions)
                for s in range(5)
            ]
            start = sessions.rows[min(fits, key=lambda fit: fit.inertia_).medoid_indices_]
            medoids = swap_until_none(problem, panels, problem.best_among(start, k, [start]), start)
            exact = problem.best_among(medoids, k, [medoids]).loss
            excess = [100 * (fit.inertia_ / exact - 1) for fit in fits]
            row(name, k, f"{exact:,.1f}", float(np.mean(excess)), max(excess))


if __name__ == "__main__":
    every_pair(data_folder())
    two_cores(data_folder())
    with warm_cluster():
        sampled_loss(data_folder())
