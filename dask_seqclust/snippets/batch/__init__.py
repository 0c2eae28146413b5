"""Many queries, as Dask tasks."""
