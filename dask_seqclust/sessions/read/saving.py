"""Writes sessions, one a row, in forms that `read_sessions` reads again."""

from pathlib import Path

import numpy as np
import polars as pl

from dask_seqclust.files.spreadsheet import write_csv
from dask_seqclust.sessions.collection import Sessions

_TIME = "%Y-%m-%dT%H:%M:%S%.fZ"


def save_sessions(sessions: Sessions, path: Path) -> None:
    """Write Parquet, JSON lines or CSV, by the path's suffix. Too short sessions are left out."""
    assert sessions.facts is not None
    distinct, suffix = sessions.distinct, path.suffix.lower()
    journeys = pl.DataFrame(
        {
            "journey": np.repeat(np.arange(len(distinct), dtype=np.int32), distinct.lengths),
            "pages": pl.Series(sessions.pages, dtype=pl.String).gather(distinct.codes),
        }
    )
    pages = journeys.set_sorted("journey").group_by("journey", maintain_order=True).agg("pages")
    if suffix == ".csv":
        listed = pl.struct("pages").struct.json_encode().str.strip_prefix('{"pages":')
        pages = pages.select(listed.str.strip_suffix("}").alias("pages"))
    unknown = pl.DataFrame(schema={"visitor": pl.String(), "start": pl.Datetime("us", "UTC")})
    unknown = unknown.drop(sessions.facts.columns, strict=False)
    table = pl.concat([sessions.facts, unknown], how="diagonal")
    table = table.with_columns(pages=pages["pages"].gather(sessions.rows))
    table = table.filter(pl.col("reason").ne_missing("too-short")).drop("reason")
    first = ["session", "visitor", "start", "pages"]
    table = table.select(*first, pl.exclude(first))
    if suffix == ".parquet":
        table.write_parquet(path)
        return
    table = table.with_columns(pl.col("start").dt.strftime(_TIME))
    if suffix == ".csv":
        write_csv(table, path)
    else:
        table.write_ndjson(path)
