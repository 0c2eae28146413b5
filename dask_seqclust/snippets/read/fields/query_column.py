"""Finds a query column with an unusual name, so that several queries are not pooled as one."""

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.columns import plain
from dask_seqclust.snippets.read.fields.roles import RoleColumns, own_columns

# What one query's results are often sorted or grouped by.
FACETS = (
    "site domain host source engine provider index type kind format lang language locale country "
    "region author publisher brand section page year month date day time status score rating tags"
)
_FEWEST_RESULTS = 2  # of a query, on average
_LONGEST = 300  # characters


def guess_query_column(
    table: pl.DataFrame, roles: RoleColumns, text: pl.Series, where: str
) -> list[str]:
    """The column that shows two signs of holding queries. With one sign, the user must say."""
    used = {column for columns in roles.values() for column in columns[:1]} | {*roles["snippet"]}
    columns = [name for name in own_columns(table) if table[name].dtype == pl.String]
    free = [name for name in columns if name not in used]
    counters = [table[name] for name in columns if name in roles["id"][:1] or _counts(table[name])]
    signs = {
        name: _is_mentioned(table[name], text)
        + _comes_in_runs(table[name])
        + any(_restarts(counter, table[name]) for counter in counters)
        for name in free
        if not plain(name).endswith(tuple(FACETS.split())) and _repeats(table[name])
    }
    best = max(signs, key=lambda name: (signs[name], table[name].n_unique()), default=None)
    if best is None or not signs[best]:
        return []
    if signs[best] == 1 and table[best].n_unique() > 1:
        raise InputError(
            f'{where}: no column is named as the query, but "{best}" may be it; name it with '
            "--query-column, or give --query if all results answer one query"
        )
    return [best]


def _repeats(values: pl.Series) -> bool:
    filled = values.drop_nulls()
    return (
        2 * len(filled) > len(values) >= _FEWEST_RESULTS * filled.n_unique()
        and bool((filled.str.len_chars() <= _LONGEST).all())
        and not filled.str.contains(r"(?i)^(true|false|yes|no|[01]|\d*\.\d+)$").all()
    )


def _is_mentioned(values: pl.Series, text: pl.Series) -> bool:
    """Whether over a third of the results hold a word of their value."""
    rows = pl.DataFrame({"word": values.str.to_lowercase(), "text": text.str.to_lowercase()})
    words = pl.col("word").str.extract_all(r"\pL{3,}|[\p{Han}\p{Hangul}]{2}")
    pairs = rows.head(5_000).with_row_index().with_columns(words).explode("word")
    holds = pl.col("text").str.contains(pl.col("word"), literal=True)
    found = pairs.group_by("index").agg(holds.any())["text"]
    return 3 * int(found.sum()) > len(found)


def _comes_in_runs(values: pl.Series) -> bool:
    filled = values.drop_nulls()
    return 1 < filled.n_unique() == filled.rle_id().n_unique()


def _counts(values: pl.Series) -> bool:
    return values.first() in ("0", "1") and values.str.contains(r"^\d+$").all()


def _restarts(counter: pl.Series, values: pl.Series) -> bool:
    """Whether ids or ranks start anew with each value."""
    sizes = values.unique_counts()
    pairs = pl.DataFrame({"counter": counter, "value": values})
    return (
        len(sizes) > 1
        and not pairs.is_duplicated().any()
        and (
            # The ranks themselves pass the other tests, with the queries as their counter.
            counter.n_unique() == sizes.max()
            and not (_counts(values) and not _comes_in_runs(values))
        )
    )
