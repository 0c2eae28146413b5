"""`demo`."""

import click

from dask_seqclust.cli.cluster_options import OnCluster, cluster_options


@click.command()
@click.option("-o", "--output", default="out/demo", metavar="DIR", help="Where the results go.")
@cluster_options
def demo(output: str, on_cluster: OnCluster) -> None:
    """Run both jobs on small made-up samples: a shop's access log, and search results."""
    from dask_seqclust.files.locations import redacted
    from dask_seqclust.files.output import output_folder
    from dask_seqclust.samples import sessions as shop
    from dask_seqclust.samples import snippets as searches
    from dask_seqclust.sessions.job import cluster_sessions
    from dask_seqclust.sessions.read.reader import read_sessions
    from dask_seqclust.snippets.batch.run import run_batch
    from dask_seqclust.snippets.read import read_queries

    with output_folder(output) as folder:
        for job in ("sessions", "snippets"):
            (folder / job).mkdir()
        log = shop.write_sample(folder / "sessions")
        queries = read_queries(searches.write_sample(folder / "snippets"))
        with on_cluster():
            journeys = cluster_sessions(read_sessions(log), goal="/checkout/thank-you")
            batch = run_batch(queries)
        from dask_seqclust.report.session_files import write_results
        from dask_seqclust.report.snippets.clusters import write_clusters

        write_clusters(batch, folder / "snippets")
    journeys = write_results(journeys, f"{output}/sessions")
    click.echo(f"{journeys.describe()}\n\n{batch.describe()}\n")
    for job in ("sessions", "snippets"):
        click.echo(f"Open {redacted(output)}/{job}/report.html")
