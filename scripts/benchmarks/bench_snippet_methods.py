"""One query's clustering: quality, labels, time and growth, beside TF-IDF and Carrot2.

Name a sentence encoder in SEQCLUST_EMBEDDINGS to measure `--embeddings` too.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import command_cost, data_folder, table
from snippet_peers import WEB_SETS, data_sets, descriptions, label_overlaps, tf_idf_link
from threadpoolctl import threadpool_limits

from dask_seqclust.snippets.cluster import cluster_results, cluster_snippets
from dask_seqclust.snippets.read.queries import Query
from dask_seqclust.snippets.results import Cluster, Settings
from dask_seqclust.snippets.scores import score
from dask_seqclust.snippets.words.vocabulary import vocabulary

Clusterer = Callable[[Query], Sequence[Cluster]]
PEER = "TF-IDF, average link"
# The least ARI of the default, and the aim.
TARGETS = {
    "ambient": "0.733 (aim 0.80)",
    "semeval2013": "0.398 (aim 0.45)",
    "stackoverflow": "0.750 (aim 0.80)",
    "german": "0.12 (aim 0.198)",
    "chinese": "0.22 (aim 0.404)",
    "turkish": "0.37 (aim 0.726)",
}
REPEATS = 6
FIRST_QUERY = """
import sys, time, psutil, dask_seqclust as sc
sc.cluster_snippets([sys.argv[1], sys.argv[1] + " 2"])
print(time.process_time(), psutil.Process().memory_info().rss / 2**20)
"""


def ours(method: str, embeddings: str | None = None) -> Clusterer:
    settings = Settings(embeddings=embeddings)
    return lambda query: cluster_results(query.results, query.terms, method, settings).clusters


def peer(query: Query) -> list[Cluster]:
    return [Cluster("", tuple(members), 0) for members in tf_idf_link(query)]


def carrot2(file: Path) -> Clusterer:
    lines = map(json.loads, file.read_text(encoding="utf-8").splitlines())
    saved = {line["query"].replace("_", " "): line["clusters"] for line in lines}
    return lambda query: [
        Cluster(cluster["label"], tuple(map(query.ids.index, cluster["members"])), 0)
        for cluster in saved[query.terms]
    ]


def ari_and_f(found: Sequence[Sequence[Cluster]], queries: Sequence[Query]) -> str:
    scores = [
        score([cluster.members for cluster in clusters], query.gold)
        for clusters, query in zip(found, queries, strict=True)
    ]
    return f"{np.nanmean([s.ari for s in scores]):.3f} / {np.nanmean([s.f for s in scores]):.3f}"


def through_public_interface(query: Query) -> Sequence[Cluster]:
    titles, urls = [one.title for one in query.results], [one.url for one in query.results]
    texts = [one.snippet for one in query.results]
    return cluster_snippets(texts, query.terms, titles=titles, urls=urls)


def least_milliseconds(queries: Sequence[Query], forget: bool) -> tuple[float, float]:
    """The CPU time of a query, for us and the peer in turn. We may first `forget` all words."""
    spent = np.empty((REPEATS, len(queries), 2))
    for times in spent:
        if forget:
            vocabulary.cache_clear()
        for at, query in enumerate(queries):
            for which, clusterer in enumerate((through_public_interface, peer)):
                start = time.process_time()
                clusterer(query)
                times[at, which] = time.process_time() - start
    return tuple(1000 * spent[:, 1:].min(axis=0).mean(axis=0))


def measure_time(sets: dict[str, list[Query]]) -> None:
    columns = "Data set", "Results", "Words", "ssnc-link", PEER, "Speed", "Target"
    row = table("CPU ms a query", *columns)
    ambient = sets["ambient"]
    thousands = [pooled(ambient[start : start + 10]) for start in (0, 10, 5)]
    for name, queries in [*sets.items(), ("ambient", thousands)]:
        size = round(np.mean([len(query.results) for query in queries]))
        for words, forget in (("seen before", False), ("new", True)):
            spent, theirs = least_milliseconds(queries, forget)
            target = "1× (aim 2×)" if name == "ambient" else ""
            row(name, size, words, spent, theirs, f"{theirs / spent:.2f}×", target)


def measure_quality(folder: Path, sets: dict[str, list[Query]]) -> None:
    columns = ("Data set", "Method", "ARI / F", "Target", "Label overlap", "... by size")
    row = table("Quality", *columns)
    for name, queries in sets.items():
        if name not in WEB_SETS:
            found = list(map(ours("ssnc-link"), queries))
            row(name, "ssnc-link", ari_and_f(found, queries), TARGETS[name], "", "")
            continue
        clusterers = {method: ours(method) for method in ("ssnc-link", "ssnc", "stc")}
        if model := os.environ.get("SEQCLUST_EMBEDDINGS"):
            clusterers["ssnc-link, encoder"] = ours("ssnc-link", model)
        clusterers["Carrot2 Lingo"] = carrot2(folder / "carrot2" / f"{name}-lingo.jsonl")
        clusterers["Carrot2 STC"] = carrot2(folder / "carrot2" / f"{name}-stc.jsonl")
        described = descriptions(folder / name)
        for method, clusterer in clusterers.items():
            found = list(map(clusterer, queries))
            overlaps, sizes = np.concatenate(
                [
                    np.reshape(label_overlaps(clusters, query, described), (-1, 2))
                    for clusters, query in zip(found, queries, strict=True)
                ]
            ).T
            target = TARGETS[name] if method == "ssnc-link" else ""
            by_size = np.average(overlaps, weights=sizes)
            row(name, method, ari_and_f(found, queries), target, overlaps.mean(), by_size)
        row(name, PEER, ari_and_f(list(map(peer, queries)), queries), "", "", "")


def part(query: Query, size: int, seed: int) -> Query:
    chosen = random.Random(f"{query.name} {seed}").sample(range(len(query.results)), size)
    results, gold = [query.results[at] for at in chosen], [query.gold[at] for at in chosen]
    return replace(query, results=results, gold=gold)


def pooled(queries: Sequence[Query]) -> Query:
    """One query for the words of all, with all their results."""
    results = [result for query in queries for result in query.results]
    gold = [classes for query in queries for classes in query.gold]
    return Query("pooled", " ".join(query.terms for query in queries), [], results, gold)


def measure_sizes(ambient: list[Query]) -> None:
    row = table("AMBIENT at other sizes", "Results", "Method", "ARI / F")
    small = [part(query, 20, seed) for query in ambient for seed in range(5)]
    for queries in (small, [pooled(ambient[:10]), pooled(ambient[10:20])]):
        for method, clusterer in (("ssnc-link", ours("ssnc-link")), (PEER, peer)):
            quality = ari_and_f(list(map(clusterer, queries)), queries)
            row(len(queries[0].results), method, quality)


def measure_command(queries: list[Query]) -> None:
    row = table("`snippets cluster`, one query", "Results", "Seconds", "GiB", "Target")
    results = pooled(queries).results
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "results.jsonl")
        for size in (1_000, 10_000):
            # The number keeps a result that is used twice from being a copy.
            lines = (
                {"query": "all", "title": result.title, "snippet": f"{result.snippet} {at}"}
                for at, result in zip(range(size), results * 2, strict=False)
            )
            file.write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
            cost = command_cost("snippets", "cluster", file, "-o", Path(folder, "out"))
            row(size, cost.seconds, cost.gib, "2 GiB")


def measure_start() -> None:
    row = table("A new process, to its first clusters", "Language", "CPU seconds", "MiB")
    for language, text in (
        ("English", "a cat on the mat"),
        ("German", "die Katze ist auf dem Dach"),
    ):
        printed = subprocess.check_output([sys.executable, "-c", FIRST_QUERY, text], text=True)
        row(language, *map(float, printed.split()))


def main() -> None:
    folder = data_folder() / "snippets"
    sets = data_sets(folder)
    with threadpool_limits(1):
        measure_time(sets)
        measure_quality(folder, sets)
        measure_sizes(sets["ambient"])
    measure_start()
    measure_command([query for name in WEB_SETS for query in sets[name]])


if __name__ == "__main__":
    main()
