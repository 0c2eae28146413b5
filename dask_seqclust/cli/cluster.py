"""`cluster check`: start or join a cluster, and report on it."""

import click

from dask_seqclust.cli.cluster_options import OnCluster, cluster_options


@click.group()
def cluster() -> None:
    """Try a cluster before giving it a job."""


@cluster.command()
@cluster_options
def check(on_cluster: OnCluster) -> None:
    """Report a cluster's workers, memory, vector width and versions."""
    from dask_seqclust.runtime.launch.survey import survey

    with on_cluster() as client:
        click.echo(survey(client))
