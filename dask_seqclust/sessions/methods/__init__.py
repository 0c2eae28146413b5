"""The table of clustering methods: sessions in, labels and what `assign` needs out."""

from dask_seqclust.errors import InputError
from dask_seqclust.sessions.methods.hierarchy import AVERAGE, WARD
from dask_seqclust.sessions.methods.interface import SessionMethod
from dask_seqclust.sessions.methods.medoids import MEDOIDS
from dask_seqclust.sessions.methods.mixture import MIXTURE

METHODS = {"mixture": MIXTURE, "medoids": MEDOIDS, "ward": WARD, "average": AVERAGE}
# The second is for one who chooses a measure, a search or a store, and no method.
DEFAULT_METHOD, DEFAULT_BY_DISTANCE = "mixture", "medoids"


def method_for(given: str | None, by_distance: bool) -> str:
    name = str(given).lower() if given else DEFAULT_BY_DISTANCE if by_distance else DEFAULT_METHOD
    method_named(name)
    return name


def method_named(name: str) -> SessionMethod:
    if name not in METHODS:
        raise InputError(f'unknown method "{name}"; choose from {", ".join(METHODS)}')
    return METHODS[name]
