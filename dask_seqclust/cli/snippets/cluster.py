"""`snippets cluster`."""

from typing import Any

import click

from dask_seqclust.cli.cluster_options import OnCluster, cluster_options
from dask_seqclust.cli.snippets.options import METHOD_NAMES, finish, snippet_options


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--method", help=f"{METHOD_NAMES}.")
@cluster_options
@snippet_options
def cluster(
    inputs: tuple[str, ...], method: str | None, output: str, on_cluster: OnCluster, **options: Any
) -> None:
    """Group each query's search results into labelled clusters.

    INPUT is a table, JSON lines, a search engine's response, or the folder of a four-file data set.
    Writes clusters.jsonl, clusters.parquet and report.html.
    """
    from dask_seqclust.files.output import output_folder
    from dask_seqclust.report.snippets.cluster_files import RESULTS_SHOWN, write_tables
    from dask_seqclust.snippets.batch.flow import start_batch
    from dask_seqclust.snippets.batch.run import understood
    from dask_seqclust.snippets.cluster import DEFAULT_METHOD
    from dask_seqclust.snippets.read.inputs import find_inputs

    methods = [DEFAULT_METHOD if method is None else method]
    reading, settings = understood(methods, options)
    source = find_inputs(inputs, reading)
    with output_folder(output) as folder:
        with on_cluster():
            batch = start_batch(source, methods, settings, options["store"], RESULTS_SHOWN)
            shown = write_tables(batch, folder)
        from dask_seqclust.report.snippets.clusters import write_browser

        write_browser(shown, batch.tally, folder)
    finish(batch.describe(), batch.tally, output)
