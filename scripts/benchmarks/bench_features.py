"""Each feature that follows reading, at a size and at ten times that."""

import tempfile
from functools import cache, partial
from itertools import chain
from pathlib import Path

import result_data
import traffic
from harness import Job, data_folder, growth_table, warm_cluster

import dask_seqclust as sc
from dask_seqclust.report.session_files import write_results
from dask_seqclust.report.snippets.clusters import write_clusters
from dask_seqclust.report.snippets.scores import write_evaluation
from dask_seqclust.snippets.batch.run import run_batch
from dask_seqclust.snippets.evaluation import compare
from dask_seqclust.snippets.read import read_queries
from dask_seqclust.snippets.results import Settings

K, GOAL = 10, "/page-7"
SO_FAR = ["/page-1", "/page-2", "/page-3"]


def measures(folder: Path) -> None:
    def matrix(metric: str, pairs: int) -> Job:
        visits = traffic.visits(traffic.requests(1_000_000)).head(int((2 * pairs) ** 0.5))
        lists, file = visits["pages"].to_list(), folder / "visits.txt"
        file.write_text("".join(f"{' '.join(pages)}\n" for pages in lists))
        words = "sessions", "distances", file, "--metric", metric, "-o", folder / "matrix.npy"
        return Job(lambda: sc.pairwise_distances(lists, metric).compute(), words)

    measure = growth_table("The matrix of each measure, by pairs", (5_000_000, 50_000_000))
    for metric in ("sabdm", "levenshtein", "om", "om-spells"):
        measure(metric, partial(matrix, metric))


def session_jobs(folder: Path) -> None:
    """Calls start from sessions that are already read. Commands read them, and write all files."""

    @cache
    def jobs(size: int) -> dict[str, Job]:
        file, saved = folder / f"{size}.parquet", folder / f"model-{size}"
        traffic.visits(traffic.requests(size * traffic.REQUESTS_A_VISIT)).write_parquet(file)
        sessions = sc.read_sessions(file, keep_columns=["device"])
        result = sc.cluster_sessions(sessions, K, goal=GOAL, by="device")
        write_results(result, saved)
        out, cluster = ("-o", folder / "out"), ("sessions", "cluster", file)

        def clustering(**options: object) -> Job:
            flags = [("-k" if name == "k" else f"--{name}", v) for name, v in options.items()]
            call = partial(sc.cluster_sessions, sessions, **options)
            return Job(call, (*cluster, *chain(*flags), *out))

        return {
            "`mixture`, k chosen": clustering(),
            "`mixture`, k given": clustering(k=K),
            "and a goal and a make-up": clustering(k=K, goal=GOAL, by="device"),
            "`medoids`, k given": clustering(k=K, method="medoids"),
            "`ward`, k given": clustering(k=K, method="ward"),
            "Report and files alone": Job(partial(write_results, result, folder / "out")),
            "Assigning, with changes": Job(
                partial(result.model.assign, sessions),
                ("sessions", "assign", saved, file, "-o", folder / "later"),
            ),
            "Predicting": Job(
                partial(result.model.predict_next, SO_FAR), ("sessions", "predict", saved, *SO_FAR)
            ),
        }

    measure = growth_table("Sessions", (100_000, 1_000_000))
    for name in jobs(100_000):
        measure(name, lambda size: jobs(size)[name])  # noqa: B023


def snippet_jobs(folder: Path, data_set: Path) -> None:
    @cache
    def jobs(size: int) -> dict[str, Job]:
        file, out = folder / f"{size}.jsonl", ("-o", folder / "out")
        result_data.batch_of(size, 50, data_set).write_ndjson(file)
        queries = read_queries(file)
        batch = run_batch(queries, ["stc"])
        evaluation = compare(queries, ["stc", "ssnc"], Settings(), None, {})
        return {
            **{
                method: Job(
                    partial(sc.cluster_queries, file, method),
                    ("snippets", "cluster", file, "--method", method, *out),
                )
                for method in ("ssnc-link", "ssnc", "stc")
            },
            "Evaluating": Job(partial(sc.evaluate, file), ("snippets", "evaluate", file, *out)),
            "Report of clusters alone": Job(partial(write_clusters, batch, folder)),
            "Report of scores alone": Job(partial(write_evaluation, evaluation, folder)),
        }

    measure = growth_table("Queries of 50 results", (100, 1_000))
    for name in jobs(100):
        measure(name, lambda size: jobs(size)[name])  # noqa: B023


if __name__ == "__main__":
    data = data_folder()
    with tempfile.TemporaryDirectory() as scratch, warm_cluster():
        measures(Path(scratch))
        session_jobs(Path(scratch))
        snippet_jobs(Path(scratch), data / "snippets" / "semeval2013")
