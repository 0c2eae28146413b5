"""`snippets cluster` and `snippets evaluate`."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from dask_seqclust.cli.cluster_options import OnCluster, cluster_options
from dask_seqclust.errors import JobError

if TYPE_CHECKING:
    from dask_seqclust.snippets.batch.run import Batch

ROLES = ("query", "id", "title", "snippet", "url", "gold")
METHOD_NAMES = "ssnc-link (the default), ssnc, stc, stc-gssn, sstc, msrc or cfwms"


def snippet_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add what both commands take. They get it as `prepare` takes it."""

    @click.option("-o", "--output", required=True, metavar="DIR", help="Folder for the results.")
    @click.option(
        "--min-size", type=click.IntRange(min=1), default=2, help="Fewest results in a cluster."
    )
    @click.option(
        "--max-clusters", type=click.IntRange(min=1), metavar="N", help="Most clusters of a query."
    )
    @click.option("--granularity", default="normal", help="coarser, coarse, normal, fine or finer.")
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
    def with_word_lists(**options: Any) -> None:
        from dask_seqclust.runtime import progress
        from dask_seqclust.snippets.read.word_lists import read_entries, read_synonyms

        lists = {name: read_entries(options[name]) for name in ("stop_words", "stop_labels")}
        with progress.shown():
            command(**options | lists | {"synonyms": read_synonyms(options["synonyms"])})

    return with_word_lists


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
    inputs: tuple[str, ...], method: str | None, output: str, on_cluster: OnCluster, **options: Any
) -> None:
    """Group each query's search results into labelled clusters.

    INPUT is a table, JSON lines, a response of Elasticsearch, Solr or SearXNG, Carrot2's XML or
    JSON, or the folder of a four-file data set. Writes clusters.jsonl and report.html.
    """
    from dask_seqclust.files.output import output_folder
    from dask_seqclust.snippets.batch.run import prepare, run_batch
    from dask_seqclust.snippets.cluster import DEFAULT_METHOD

    methods = [DEFAULT_METHOD if method is None else method]
    queries, settings = prepare(inputs, methods, options)
    with output_folder(output) as folder:
        with on_cluster():
            batch = run_batch(queries, methods, settings, options["store"])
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
    on_cluster: OnCluster,
    **options: Any,
) -> None:
    """Score clustering methods against gold classes.

    DATASET is the folder of a four-file data set, or a table with a gold column. Writes
    scores.csv, summary.json and report.html.
    """
    from dask_seqclust.files.output import output_folder
    from dask_seqclust.snippets.batch.run import prepare
    from dask_seqclust.snippets.evaluation import choose_methods, compare, score_files

    chosen = choose_methods(methods, files)
    queries, settings = prepare(dataset, chosen, options)
    others = score_files(queries, files)
    with output_folder(output) as folder:
        with on_cluster():
            evaluation = compare(queries, chosen, settings, options["store"], others)
        from dask_seqclust.report.snippets.scores import write_evaluation

        write_evaluation(evaluation, folder)
    _finish(evaluation.describe(), evaluation.batch, output)


def _finish(description: str, batch: "Batch", output: str) -> None:
    from dask_seqclust.files.sources import printable

    click.echo(description)
    click.echo(f"Report: {printable(output).rstrip('/')}/report.html", err=True)
    if failures := batch.describe_failures():
        raise JobError(failures)
