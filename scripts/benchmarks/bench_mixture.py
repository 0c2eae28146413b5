"""The default method on labelled sets, beside k-means on TF-IDF; and on real traffic."""

import gzip
import time
from itertools import combinations
from pathlib import Path

import numpy as np
from bench_analysis import REAL
from harness import data_folder, table
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from dask_seqclust import SessionKMedoids, SessionMixture, cluster_sessions, read_sessions

TARGETS = {"web": 0.60, "other": 0.35}
SHARE_WITH_K_CHOSEN = 0.9
SEEDS = range(3)


def tf_idf_k_means(sessions: list[list[str]], k: int) -> np.ndarray:
    vectors = TfidfVectorizer(analyzer=list).fit_transform(sessions)
    return KMeans(k, n_init=10, random_state=0).fit_predict(vectors)


def labelled(folder: Path) -> None:
    columns = "k", "k-means on TF-IDF", "medoids", "mixture", "mixture, k chosen", "chosen k"
    row, scores = table(f"AMI on the labelled sets: {folder.name}", "set", *columns), []
    for file in sorted(folder.glob("*.tsv.gz")):
        with gzip.open(file, "rt") as lines:
            truth, texts = zip(*(line.split("\t") for line in lines), strict=True)
        sessions, k = [text.split() for text in texts], len(set(truth))
        models = SessionKMedoids(k), SessionMixture(k), SessionMixture()
        found = [tf_idf_k_means(sessions, k), *(model.fit_predict(sessions) for model in models)]
        scores.append([adjusted_mutual_info_score(truth, labels) for labels in found])
        row(file.name.split(".")[0], k, *(f"{s:.3f}" for s in scores[-1]), models[-1].n_clusters_)
    row("mean", "", *(f"{mean:.3f}" for mean in np.mean(scores, axis=0)), "")
    row("target", "", "", "", TARGETS[folder.name], SHARE_WITH_K_CHOSEN * TARGETS[folder.name], "")


def traffic(folder: Path) -> None:
    columns = "k", "outliers, %", "ARI, mean", "least", "named, %", "stability", "weak", "s"
    row = table(f"Real traffic: k chosen, {len(SEEDS)} seeds", "site", *columns)
    for name, path in REAL.items():
        sessions, start = read_sessions(folder / path), time.perf_counter()
        results = [cluster_sessions(sessions, seed=seed) for seed in SEEDS]
        seconds, first = (time.perf_counter() - start) / len(SEEDS), results[0]
        compared = first.placement.screening.is_compared
        labels = [np.asarray(result.labels)[compared] for result in results]
        agreements = [adjusted_rand_score(*pair) for pair in combinations(labels, 2)]
        named = [sum(c.size for c in r.clusters if c.name_rule) / compared.sum() for r in results]
        row(
            name,
            ", ".join(str(len(result.clusters)) for result in results),
            100 * np.mean(np.array(labels) < 0),
            np.mean(agreements),
            min(agreements),
            100 * np.mean(named),
            first.quality.stability,
            first.quality.weak_structure,
            seconds,
        )
    row("target", "", "under 2", 0.7, "", 80, "", "", "")


def main() -> None:
    folder = data_folder()
    for kind in TARGETS:
        labelled(folder / "labelled" / kind)
    traffic(folder)


if __name__ == "__main__":
    main()
