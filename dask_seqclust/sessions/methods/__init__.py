"""The table of clustering methods: sessions in, labels and what `assign` needs out."""

from dask_seqclust.sessions.methods.hierarchy import AVERAGE, WARD
from dask_seqclust.sessions.methods.medoids import MEDOIDS

METHODS = {"medoids": MEDOIDS, "ward": WARD, "average": AVERAGE}
DEFAULT_METHOD = "medoids"
