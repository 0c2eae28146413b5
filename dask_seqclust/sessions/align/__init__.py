"""How alike two sessions are. Plain functions over arrays; no Dask."""
