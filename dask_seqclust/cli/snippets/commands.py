"""`snippets cluster` and `snippets evaluate`."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from dask_seqclust.cli.cluster_options import OnCluster, cluster_options
from dask_seqclust.errors import JobError

if TYPE_CHECKING:
    from dask_seqclust.snippets.batch.run import Batch
    from dask_seqclust.snippets.results import Settings

ROLES = ("query", "id", "title", "snippet", "url", "gold")
METHOD_NAMES = "ssnc-link (the default), ssnc, stc, stc-gssn, sstc, msrc or cfwms"


def snippet_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add what both commands take. They get `reading` for `read_queries`, and `settings`."""

    @click.option("-o", "--output", required=True, metavar="DIR", help="Folder for the results.")
    @click.option(
        "--min-size", type=click.IntRange(min=1), default=2, help="Fewest results in a cluster."
    )
    @click.option("--language", default="english", help="Language of the stemmer and stop words.")
    @click.option(
        "--synonyms", metavar="FILE", help="Words of one meaning on each line, with commas."
    )
    @click.option("--stop-words", metavar="FILE", help="More words to ignore, one a line.")
    @click.option("--stop-labels", metavar="FILE", help="Labels never to use, one a line.")
    @click.option(
        "--embeddings", metavar="MODEL", help="Sentence encoder: a Hugging Face name or a folder."
    )
    @click.option(
        "--store", metavar="DIR", help="Keep finished queries here, and resume from them."
    )
    @click.option("--query", help="What was searched for, where the input does not say.")
    @_column_options
    @click.option("--encoding", help="The input's encoding, if it is not detected.")
    @functools.wraps(command)
    def with_settings(**options: Any) -> None:
        from dask_seqclust.runtime import progress
        from dask_seqclust.snippets.read.word_lists import read_entries, read_synonyms
        from dask_seqclust.snippets.results import Settings

        settings = Settings(
            min_size=options.pop("min_size"),
            language=options.pop("language"),
            stop_words=read_entries(options.pop("stop_words")),
            stop_labels=read_entries(options.pop("stop_labels")),
            synonyms=read_synonyms(options.pop("synonyms")),
            embeddings=options.pop("embeddings"),
        )
        columns = {role: name for role in ROLES if (name := options.pop(f"{role}_column"))}
        reading = {name: options.pop(name) for name in ("query", "encoding")}
        with progress.shown():
            command(settings=settings, reading={"columns": columns, **reading}, **options)

    return with_settings


def _column_options(command: Callable[..., None]) -> Callable[..., None]:
    for role in reversed(ROLES):
        explained = f"The {role} column or field, if it is not recognised."
        command = click.option(f"--{role}-column", metavar="NAME", help=explained)(command)
    return command


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--method", help=f"{METHOD_NAMES}.")
@cluster_options
@snippet_options
def cluster(
    inputs: tuple[str, ...],
    method: str | None,
    output: str,
    store: str | None,
    settings: "Settings",
    reading: dict[str, Any],
    on_cluster: OnCluster,
) -> None:
    """Group each query's search results into labelled clusters.

    INPUT is a table, JSON lines, a response of Elasticsearch, Solr or SearXNG, Carrot2's XML or
    JSON, or the folder of a four-file data set. Writes clusters.jsonl and report.html.
    """
    from dask_seqclust.files.output import output_folder
    from dask_seqclust.snippets.batch.run import check_batch, run_batch
    from dask_seqclust.snippets.cluster import DEFAULT_METHOD
    from dask_seqclust.snippets.read import read_queries

    queries = read_queries(inputs, **reading)
    methods = [DEFAULT_METHOD if method is None else method]
    check_batch(queries, methods, settings)
    with output_folder(output) as folder:
        with on_cluster():
            batch = run_batch(queries, methods, settings, store)
        from dask_seqclust.report.snippets.clusters import write_clusters

        write_clusters(batch, folder)
    _finish(batch.describe(), batch, output)


@click.command()
@click.argument("dataset", nargs=-1, required=True, metavar="DATASET")
@click.option(
    "--method", "methods", multiple=True, help=f"{METHOD_NAMES}; or all. May be repeated."
)
@click.option(
    "--clusters",
    "files",
    multiple=True,
    metavar="FILE",
    help="Score another tool's clusters, written like clusters.jsonl. May be repeated.",
)
@cluster_options
@snippet_options
def evaluate(
    dataset: tuple[str, ...],
    methods: tuple[str, ...],
    files: tuple[str, ...],
    output: str,
    store: str | None,
    settings: "Settings",
    reading: dict[str, Any],
    on_cluster: OnCluster,
) -> None:
    """Score clustering methods against gold classes.

    DATASET is the folder of a four-file data set, or a table with a gold column. Writes
    scores.csv, summary.json and report.html.
    """
    from dask_seqclust.files.output import output_folder
    from dask_seqclust.snippets.batch.run import check_batch
    from dask_seqclust.snippets.evaluation import (
        choose_methods,
        compare,
        read_labelled,
        score_files,
    )

    queries = read_labelled(dataset, **reading)
    chosen = choose_methods(methods, files)
    check_batch(queries, chosen, settings)
    others = score_files(queries, files)
    with output_folder(output) as folder:
        with on_cluster():
            evaluation = compare(queries, chosen, settings, store, others)
        from dask_seqclust.report.snippets.scores import write_evaluation

        write_evaluation(evaluation, folder)
    _finish(evaluation.describe(), evaluation.batch, output)


def _finish(description: str, batch: "Batch", output: str) -> None:
    from dask_seqclust.files.sources import printable

    click.echo(description)
    click.echo(f"Report: {printable(output).rstrip('/')}/report.html", err=True)
    if failures := batch.describe_failures():
        raise JobError(failures)
