"""A digest of the whole package. Installs from two commits can carry one version number."""

from pathlib import Path

from dask_seqclust.runtime.fingerprint import files_digest

BUILD = files_digest(Path(__file__).parents[1].rglob("*.py"))
