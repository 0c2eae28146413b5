"""Cluster web sessions and search results on Dask."""

from importlib import import_module

__version__ = "0.1.0"

# Every `dask` command imports this package, so names load on first use.
_HOMES = {
    "InputError": "errors",
    "SessionKMedoids": "sessions.estimator",
    "SessionModel": "sessions.model",
    "Sessions": "sessions.collection",
    "cluster_queries": "snippets.batch",
    "cluster_sessions": "sessions.job",
    "cluster_snippets": "snippets.cluster",
    "distance": "sessions.distances",
    "evaluate": "snippets.evaluation",
    "pairwise_distances": "sessions.distances",
    "read_sessions": "sessions.read",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
