"""One query's clustering: quality, labels, time and growth, beside TF-IDF and Carrot2.

Name a sentence encoder in SEQCLUST_EMBEDDINGS to measure `--embeddings` too.
"""

import json
import os
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import command_cost, data_folder, seconds, table
from snippet_peers import DATA_SETS, descriptions, label_overlaps, tf_idf_link
from threadpoolctl import threadpool_limits

from dask_seqclust.snippets.cluster import cluster_results
from dask_seqclust.snippets.read import read_queries
from dask_seqclust.snippets.read.queries import Query
from dask_seqclust.snippets.results import Cluster, Settings
from dask_seqclust.snippets.scores import score

Clusterer = Callable[[Query], Sequence[Cluster]]
PEER = "TF-IDF, average link"
# For each data set, the least ARI and F.
TARGETS = {
    "ssnc-link": ("0.65 (goal 0.75) / 0.77", "0.33 (goal 0.40) / 0.62"),
    "ssnc-link, encoder": ("0.72", "0.37"),
    "ssnc": ("0.15", "0.08"),
    "stc": ("Carrot2 STC - 0.03",) * 2,
}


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


def measure_time(sets: dict[str, list[Query]]) -> None:
    row = table("CPU ms a query", "Data set", "Words", "ssnc-link", PEER, "Ratio", "Target")
    for name, (first, *queries) in sets.items():
        clusterers = ours("ssnc-link"), peer
        for clusterer in clusterers:
            clusterer(first)
        # What is found out about a word is remembered, so a query's first run costs more.
        for words in ("new", "seen before"):
            spent = np.zeros(2)
            for query in queries:
                for at, clusterer in enumerate(clusterers):
                    start = time.process_time()
                    clusterer(query)
                    spent[at] += 1000 * (time.process_time() - start) / len(queries)
            row(name, words, *spent, spent[0] / spent[1], "3 at most")


def measure_quality(folder: Path, sets: dict[str, list[Query]]) -> None:
    columns = ("Data set", "Method", "ARI / F", "Target", "Label overlap", "... by size")
    row = table("Quality", *columns)
    for at, (name, queries) in enumerate(sets.items()):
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
            target = TARGETS.get(method, ("", ""))[at]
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
    row = table("AMBIENT at other sizes", "Results", "Method", "ARI / F", "ms a query")
    small = [part(query, 20, seed) for query in ambient for seed in range(5)]
    for queries in (small, [pooled(ambient[:10]), pooled(ambient[10:20])]):
        for method, clusterer in (("ssnc-link", ours("ssnc-link")), (PEER, peer)):
            spent = seconds(lambda: list(map(clusterer, queries)))  # noqa: B023
            quality = ari_and_f(list(map(clusterer, queries)), queries)
            row(len(queries[0].results), method, quality, 1000 * spent / len(queries))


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


def main() -> None:
    folder = data_folder() / "snippets"
    sets = {name: list(read_queries(folder / name)) for name in DATA_SETS}
    with threadpool_limits(1):
        measure_time(sets)
        measure_quality(folder, sets)
        measure_sizes(sets["ambient"])
    measure_command([query for queries in sets.values() for query in queries])


if __name__ == "__main__":
    main()
