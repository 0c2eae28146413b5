"""Writes sessions, one a row, in forms that `read_sessions` reads again."""

from pathlib import Path

import polars as pl

from dask_seqclust.files.spreadsheet import write_csv
from dask_seqclust.sessions.collection import Sessions

_TIME = "%Y-%m-%dT%H:%M:%S%.fZ"


def save_sessions(sessions: Sessions, path: Path) -> None:
    """Write Parquet, JSON lines or CSV, by the path's suffix. Too short sessions are left out."""
    assert sessions.facts is not None
    suffix = path.suffix.lower()
    unknown = pl.DataFrame(schema={"visitor": pl.String(), "start": pl.Datetime("us", "UTC")})
    unknown = unknown.drop(sessions.facts.columns, strict=False)
    table = pl.concat([sessions.facts, unknown], how="diagonal")
    table = table.with_columns(sessions.page_lists())
    table = table.filter(pl.col("reason").ne_missing("too-short")).drop("reason")
    if sessions.periods:  # once, in the first row
        labels = pl.lit(list(sessions.periods), pl.List(pl.String))
        table = table.with_columns(periods=pl.when(pl.int_range(pl.len()) == 0).then(labels))
    first = ["session", "visitor", "start", "pages"]
    table = table.select(*first, pl.exclude(first))
    if suffix == ".parquet":
        table.write_parquet(path)
        return
    table = table.with_columns(pl.col("start").dt.strftime(_TIME))
    if suffix == ".csv":
        lists = (name for name, kind in table.schema.items() if kind == pl.List)
        write_csv(table.with_columns(map(_as_json, lists)), path)
    else:
        table.write_ndjson(path)


def _as_json(name: str) -> pl.Expr:
    record = pl.struct(value=name).struct.json_encode()
    text = record.str.strip_prefix('{"value":').str.strip_suffix("}")
    return pl.when(pl.col(name).is_not_null()).then(text).alias(name)
