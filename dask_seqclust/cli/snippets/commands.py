"""Where the command line finds the `snippets` commands."""

from dask_seqclust.cli.snippets.cluster import cluster as cluster
from dask_seqclust.cli.snippets.evaluate import evaluate as evaluate
