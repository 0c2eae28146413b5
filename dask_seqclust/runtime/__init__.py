"""What both jobs need of Dask: clusters, tasks, progress, stored results and output."""
