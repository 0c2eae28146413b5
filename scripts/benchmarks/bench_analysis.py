"""Choosing k, quality and next-page prediction: how right they are, and what they cost."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice, pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
from harness import command_cost, data_folder, seconds, table
from sklearn.metrics import adjusted_rand_score

from dask_seqclust import SessionKMedoids, SessionMixture, read_sessions
from dask_seqclust.samples.sessions import planted_journeys
from dask_seqclust.sessions.collection import Sessions, as_sessions
from dask_seqclust.sessions.job import cluster_sessions
from dask_seqclust.sessions.model.prediction import NextPages

PLANTED: dict[str, dict[str, Any]] = {
    "2 journeys": {"journeys": 2},
    "5 journeys": {"journeys": 5},
    "30 journeys": {"journeys": 30},
    "5 of 3 or 4 pages": {"journeys": 5, "length": (3, 4)},
    "5 of 20 to 30 pages": {"journeys": 5, "length": (20, 30)},
    "8 of sizes 10 to 1": {"journeys": 8, "imbalance": 10},
    "8 with 70% common pages": {"journeys": 8, "shared": 0.7},
    "8 with 30% skips, 40% noise": {"journeys": 8, "skip": 0.3, "noise": 0.4},
    "5 among 20% random sessions": {"journeys": 5, "strays": 0.2},
}
ESTIMATORS = {"mixture": SessionMixture, "medoids": SessionKMedoids}
SEEDS = range(5)
REAL = {
    "MSNBC": "sessions/msnbc990928.seq.gz",
    "Wikispeedia": "sessions/wikispeedia.txt.gz",
    "NASA log": "logs/nasa-1995-08-01.tsv.gz",
    "blog log": "logs/blog-2015-access.log.gz",
}
SCORED_SESSIONS = 6000
Ranker = Callable[[list[str]], Iterable[list[Any]]]


def planted() -> None:
    columns = [f"{what}, {method}" for method in ESTIMATORS for what in ("k found", "least ARI")]
    row = table(f"Planted journeys: 2,000 sessions, {len(SEEDS)} seeds", "kind", *columns, "target")
    for name, kind in PLANTED.items():
        cells: list[object] = []
        for estimator in ESTIMATORS.values():
            recovered, scores = 0, []
            for seed in SEEDS:
                sessions, truth = planted_journeys(seed=seed, **kind)
                model = estimator().fit(sessions)
                labels = model.labels_[truth >= 0]
                recovered += model.n_clusters_ == kind["journeys"]
                scores.append(adjusted_rand_score(truth[truth >= 0], labels))
            cells += [recovered, min(scores)]
        row(name, *cells, 0.9)


def real(data: dict[str, Sessions]) -> None:
    columns = "method", "k", "silhouette", "shuffled", "gain", "shuffled", "stability", "weak"
    row = table("Real sessions that leave their first page", "data", *columns)
    for (name, sessions), method in product(data.items(), ESTIMATORS):
        result = cluster_sessions(sessions, method=method)
        found = result.quality
        figures = (
            found.silhouette,
            found.shuffled_silhouette,
            found.held_out_gain,
            found.shuffled_gain,
        )
        row(name, method, len(result.clusters), *figures, found.stability, found.weak_structure)


def markov(sessions: Sessions) -> Ranker:
    """The commonest successors of the last page, filled up with the commonest of any page."""
    follows: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for at, weight in enumerate(sessions.weights.tolist()):
        for page, after in pairwise(sessions.journey(at)):
            follows[page][after] += weight
            follows[None][after] += weight
    common = follows[None].most_common(3)
    best = {
        page: [*dict(seen.most_common(3) + common).items()][:3] for page, seen in follows.items()
    }
    return lambda pages: (best.get(page, common) for page in pages)


def after_each_page(model: NextPages) -> Ranker:
    return lambda pages: islice(model.follow(pages), 1, None)


def hits(rank: Ranker, sessions: list[list[str]]) -> Any:
    """For each session, how many of its pages after the first were in the top 1 and the top 3."""
    found = np.zeros((len(sessions), 2))
    for at, pages in enumerate(sessions):
        for after, ranked in zip(pages[1:], rank(pages), strict=False):
            found[at] += after == ranked[0][0], after in dict(ranked)
    return found


def prediction(name: str, sessions: Sessions) -> None:
    order = np.random.default_rng(0).permutation(len(sessions))
    cut = len(order) // 5
    training = sessions.select(order[cut:])
    held_out = [sessions[at] for at in order[: min(cut, SCORED_SESSIONS)]]
    steps = np.array([len(pages) - 1 for pages in held_out])
    result = cluster_sessions(training)
    rankers = {
        "first-order Markov": markov(training),
        "last page, with clusters": after_each_page(NextPages.learn(training, result.labels, 1)),
        "three pages, without clusters": after_each_page(NextPages.learn(training)),
        "three pages, with clusters (ours)": after_each_page(result.model.next_pages),
    }
    title = f"Next page on {name}: {steps.sum():,} held-out steps, k = {len(result.model.names)}"
    row = table(title, "model", "top-1 %", "top-3 %")
    found = [hits(rank, held_out) for rank in rankers.values()]
    for model, each in zip(rankers, found, strict=True):
        row(model, *(f"{share:.2f}" for share in 100 * each.sum(axis=0) / steps.sum()))
    for label, other in (
        ("gain on Markov (target: above 0)", 0),
        ("of which from clusters (target: 1)", 2),
    ):
        gains = 100 * (found[-1] - found[other]) / steps.sum()
        gain = gains.sum(axis=0)
        # Steps of one session are not independent, so the interval is over sessions.
        margin = 1.96 * np.linalg.norm(gains - np.outer(steps / steps.sum(), gain), axis=0)
        row(label, *(f"{g:+.2f} ± {m:.2f}" for g, m in zip(gain, margin, strict=True)))


def cost(msnbc: Sessions) -> None:
    columns = "s to learn", "MB stored", "ms a prediction", "s for `sessions predict`"
    row = table("Cost of prediction on MSNBC", "sessions", *columns)
    for sessions in msnbc[::10], msnbc:
        result, pages = cluster_sessions(sessions), ["frontpage", "news", "news", "tech"]
        with tempfile.TemporaryDirectory() as folder:
            result.model.save(file := Path(folder) / "model.json")
            row(
                f"{len(sessions):,}",
                seconds(partial(NextPages.learn, sessions, result.labels)),
                file.stat().st_size / 1e6,
                1000 * seconds(partial(result.model.predict_next, pages)),
                command_cost("sessions", "predict", file, *pages).seconds,
            )


def main() -> None:
    folder = data_folder()
    data = {name: read_sessions(folder / path) for name, path in REAL.items()}
    planted()
    real(data)
    prediction("MSNBC", data["MSNBC"])
    prediction("Wikispeedia", data["Wikispeedia"])
    prediction("planted journeys", as_sessions(planted_journeys(4000, 8, shared=0.7, noise=0.3)[0]))
    cost(data["MSNBC"])


if __name__ == "__main__":
    main()
