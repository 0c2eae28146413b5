"""Choosing k, quality and next-page prediction: how right they are, and what they cost."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from harness import command_cost, data_folder, seconds, table
from sklearn.metrics import adjusted_rand_score

from dask_seqclust import SessionKMedoids, read_sessions
from dask_seqclust.samples.sessions import planted_journeys
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.collection import Sessions, as_sessions
from dask_seqclust.sessions.job import cluster_sessions
from dask_seqclust.sessions.model.prediction import NextPages
from dask_seqclust.sessions.quality.choose_k import choose_k
from dask_seqclust.sessions.quality.figures import measure_quality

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
    row = table("Planted journeys, 2,000 sessions", "kind", "k recovered", "least ARI", "target")
    for name, kind in PLANTED.items():
        recovered, scores = 0, []
        for seed in SEEDS:
            sessions, truth = planted_journeys(seed=seed, **kind)
            labels = SessionKMedoids(random_state=0).fit(sessions).labels_
            recovered += labels.max() + 1 == kind["journeys"]
            scores.append(adjusted_rand_score(truth[truth >= 0], labels[truth >= 0]))
        row(name, f"{recovered} of {len(SEEDS)}", min(scores), 0.9)


def real(data: dict[str, Sessions]) -> None:
    columns = "k of 50", "silhouette", "shuffled", "stability", "weak", "s to choose", "s to judge"
    row = table("Real sessions that leave their first page", "data", "sessions", *columns)
    for name, everything in data.items():
        sessions = leaving(everything)
        given = sessions.distinct, sessions.weights
        choose = partial(choose_k, *given, Measure(), 0)
        model = SessionKMedoids(n_clusters=choose().k, random_state=0).fit(sessions)
        labels = np.zeros(len(sessions.distinct), np.int64)
        labels[sessions.rows] = model.labels_
        medoids = sessions.rows[model.medoid_indices_]
        judge = partial(measure_quality, *given, labels, medoids, Measure(), 0)
        found = judge()
        figures = found.silhouette, found.shuffled_silhouette, found.stability, found.weak_structure
        row(
            name,
            f"{len(sessions):,}",
            len(medoids),
            *figures,
            seconds(choose, 1),
            seconds(judge, 1),
        )


def leaving(sessions: Sessions) -> Sessions:
    pages = np.array([len(set(sessions.distinct[at])) for at in range(len(sessions.distinct))])
    return sessions.select(pages[sessions.rows] > 1)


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
    for label, other in ("gain on Markov (target: above 0)", 0), ("of which from clusters", 2):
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
