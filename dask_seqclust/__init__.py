"""Cluster web sessions and search results on Dask."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# Every `dask` command imports this package, so names load on first use.
_HOMES = {
    "InputError": "errors",
    "SessionKMedoids": "sessions.estimators.medoids",
    "SessionMixture": "sessions.estimators.mixture",
    "SessionModel": "sessions.answers",
    "Sessions": "sessions.collection",
    "cluster_queries": "snippets.batch.run",
    "cluster_sessions": "sessions.job",
    "cluster_snippets": "snippets.cluster",
    "distance": "sessions.matrix.distances",
    "evaluate": "snippets.evaluation",
    "pairwise_distances": "sessions.matrix.distances",
    "read_sessions": "sessions.read.reader",
}

if TYPE_CHECKING:
    from dask_seqclust.errors import InputError as InputError
    from dask_seqclust.sessions.answers import SessionModel as SessionModel
    from dask_seqclust.sessions.collection import Sessions as Sessions
    from dask_seqclust.sessions.estimators.medoids import SessionKMedoids as SessionKMedoids
    from dask_seqclust.sessions.estimators.mixture import SessionMixture as SessionMixture
    from dask_seqclust.sessions.job import cluster_sessions as cluster_sessions
    from dask_seqclust.sessions.matrix.distances import distance as distance
    from dask_seqclust.sessions.matrix.distances import pairwise_distances as pairwise_distances
    from dask_seqclust.sessions.read.reader import read_sessions as read_sessions
    from dask_seqclust.snippets.batch.run import cluster_queries as cluster_queries
    from dask_seqclust.snippets.cluster import cluster_snippets as cluster_snippets
    from dask_seqclust.snippets.evaluation import evaluate as evaluate
else:
    __all__ = list(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
