"""`sessions distances`."""

from pathlib import PurePath
from typing import Any

import click

from dask_seqclust.cli.cluster_options import OnCluster, cluster_options
from dask_seqclust.cli.sessions.measure_options import measure_options
from dask_seqclust.cli.sessions.reading_options import reading_options


@click.command()
@click.option("-o", "--output", required=True, metavar="FILE", help="A .npy or .zarr.")
@click.option("--distinct", is_flag=True, help="A row for each distinct session, with weights.")
@click.option("--store", metavar="DIR", help="Keep the aligned blocks here, and reuse them.")
@cluster_options
@measure_options
@reading_options
def distances(
    inputs: list[Any],
    output: str,
    distinct: bool,
    store: str | None,
    scoring: dict[str, Any],
    reading: dict[str, Any],
    on_cluster: OnCluster,
) -> None:
    """Write the distance of every pair of sessions.

    The rows' session ids go beside the matrix, in NAME.sessions.parquet.
    """
    from dask_seqclust.files.output import output_file
    from dask_seqclust.sessions.align.measures import Measure
    from dask_seqclust.sessions.matrix.export import with_ids, write_distances
    from dask_seqclust.sessions.read.reader import read_sessions

    if PurePath(output).suffix.lower() not in (".npy", ".zarr"):
        raise click.BadParameter("the name must end in .npy or .zarr", param_hint="'-o'")
    with output_file(output) as path, on_cluster():
        measure = Measure.from_options(**scoring)
        sessions, measure = with_ids(read_sessions(inputs, **reading), measure, distinct)
        ids = write_distances(sessions, path, measure, store)
    size = f"{len(sessions):,}"
    click.echo(f"{path.name}: {size} × {size} distances; {ids.name} names the rows")
