"""The /seqclust page on Dask's dashboard."""
