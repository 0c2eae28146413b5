"""The table of clustering methods: sessions in, labels and what `assign` needs out."""

from dask_seqclust.sessions.methods.medoids import MEDOIDS

METHODS = {"medoids": MEDOIDS}
DEFAULT_METHOD = "medoids"
