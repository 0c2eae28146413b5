"""`snippets evaluate`."""

from typing import Any

import click

from dask_seqclust.cli.cluster_options import OnCluster, cluster_options
from dask_seqclust.cli.snippets.options import METHOD_NAMES, finish, snippet_options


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
    from dask_seqclust.snippets.batch.run import understood
    from dask_seqclust.snippets.evaluation import choose_methods, compare, read_cluster_files
    from dask_seqclust.snippets.read.inputs import find_inputs

    chosen = choose_methods(methods, files)
    reading, settings = understood(chosen, options)
    source, others = find_inputs(dataset, reading), read_cluster_files(files)
    with output_folder(output) as folder:
        with on_cluster():
            evaluation = compare(source, chosen, settings, options["store"], others)
        from dask_seqclust.report.snippets.scores import write_evaluation

        write_evaluation(evaluation, folder)
    finish(evaluation.describe(), evaluation.tally, output)
