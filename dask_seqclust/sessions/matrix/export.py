"""Writes the distances as a `.npy` or `.zarr`, with the sessions that the rows stand for."""

from dataclasses import replace
from pathlib import Path

import dask.array as da
import numpy as np
import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.output import require_space
from dask_seqclust.runtime import progress
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.matrix.build import announce_compilation, check_room
from dask_seqclust.sessions.matrix.distances import chunks_of, distance_matrix
from dask_seqclust.sessions.matrix.layout import Tiling
from dask_seqclust.sessions.wording import counted


def with_ids(sessions: Sessions, measure: Measure, distinct: bool) -> tuple[Sessions, Measure]:
    """The sessions that get a row, with a table of `session`, and `weight` if `distinct`.

    A distinct session goes by its first occurrence. Overlong sessions are left out. The measure
    learns from all that are kept.
    """
    table = pl.DataFrame({"session": np.arange(len(sessions))})
    if sessions.facts is not None:
        table = table.with_columns(sessions.facts)
    sessions = replace(sessions, facts=table)
    if "reason" in table.columns and (set_aside := len(table) - table["reason"].null_count()):
        progress.say(f"Left out {counted(set_aside, 'session')} as too short or too long.")
        measure.check(sessions, kept := table["reason"].is_null().to_numpy())
        sessions = sessions.select(kept)
    if not sessions:
        raise InputError("no session is left to compare")
    measure = measure.learn(sessions)
    if not distinct:
        return sessions, measure
    weights = sessions.weights
    sessions = sessions.select(np.sort(sessions.firsts))
    assert sessions.facts is not None
    weighted = sessions.facts.with_columns(weight=weights[sessions.rows])
    return replace(sessions, facts=weighted), measure


def write_distances(sessions: Sessions, path: Path, measure: Measure, store: str | None) -> Path:
    """Write the matrix to `path`, and `sessions.facts` beside it. Returns the table's path.

    The chunks come through the client, as workers may not see its files.
    """
    require_space(path, 4 * len(sessions) ** 2)
    check_room(Tiling.of(sessions.distinct.lengths, measure.conversion), "use fewer sessions", 4)
    announce_compilation()
    matrix = distance_matrix(sessions, measure, store, streamed=True)
    (_write_npy if path.suffix.lower() == ".npy" else _write_zarr)(matrix, path)
    assert sessions.facts is not None
    ids = path.with_suffix(".sessions.parquet")
    sessions.facts.drop("reason", strict=False).write_parquet(ids)
    return ids


def _write_npy(matrix: da.Array, path: Path) -> None:
    """Plain writes, because a memory map answers a full disk with a signal and not an error."""
    with path.open("wb") as file:
        header = {"descr": matrix.dtype.str, "fortran_order": False, "shape": matrix.shape}
        np.lib.format.write_array_header_1_0(file, header)
        start = file.tell()
        for (rows, columns), chunk in chunks_of(matrix, "Writing"):
            for row, values in enumerate(chunk, rows.start):
                file.seek(start + chunk.itemsize * (row * matrix.shape[1] + columns.start))
                file.write(values.data)


def _write_zarr(matrix: da.Array, path: Path) -> None:
    import zarr

    chunks = tuple(map(int, matrix.chunksize))
    out = zarr.create_array(path, shape=matrix.shape, chunks=chunks, dtype=matrix.dtype)
    for place, chunk in chunks_of(matrix, "Writing"):
        out[place] = chunk
