"""`python -m dask_seqclust`."""

from dask_seqclust.cli.main import main

if __name__ == "__main__":
    main()
