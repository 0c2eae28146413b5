"""Queries with their results, held in columns so that a batch is cheap to cut up and send."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from dask_seqclust.snippets.results import Result
from dask_seqclust.snippets.words.markup import plain_results

TEXTS = ("title", "snippet", "url")
CLASSES = pl.List(pl.String)
# What every reader yields, a row a result. `query` is a name, and `terms` what was searched for.
# A query without results has one row, in which `is_result` is false.
# `index` tells equal ids apart, and a row with an `error` fails its query.
ROW = ("query", "terms", "is_result", "id", "index", *TEXTS, "gold", "error")
_SHARED_ID = (
    'query "{}": different results have the id "{}"; give each its own id, or leave the ids out'
)
USUAL_BYTES = 600  # of a result's text, at most


@dataclass(frozen=True)
class Query:
    """`gold` has the classes of each result, and none for a result that is not labelled."""

    name: str
    terms: str
    ids: list[str]
    results: list[Result]
    gold: list[list[str]]
    error: str | None = None


@dataclass(frozen=True)
class Queries:
    """A row a query, with lists in the columns of its results. Markup goes on iteration."""

    table: pl.DataFrame
    notes: tuple[str, ...] = ()  # how the input was understood

    @classmethod
    def from_rows(cls, rows: pl.DataFrame) -> "Queries":
        """Group rows like `ROW`. A result without an id gets its position among its query's."""
        results = _merge_repeats(_with_indices(rows.filter("is_result"))).with_columns(
            pl.col(TEXTS).fill_null(""),
            pl.col("gold").fill_null([]),
            pl.col("id").fill_null(pl.int_range(pl.len()).over("query").cast(pl.String)),
        )
        lists = results.group_by("query").agg("id", *TEXTS, "gold")
        shared = results.filter(results.select("query", "id").is_duplicated())
        faults = shared.select("query", error=pl.format(_SHARED_ID, "query", "id"))
        errors = pl.concat([rows.select("query", "error").drop_nulls(), faults])
        table = rows.select("query", "terms").unique("query", keep="first", maintain_order=True)
        for more in (lists, errors.unique("query", keep="first")):
            table = table.join(more, on="query", how="left", maintain_order="left")
        return cls(table.with_columns(pl.col("id", *TEXTS, "gold").fill_null([])))

    def __sizeof__(self) -> int:
        return int(self.table.estimated_size())

    def __len__(self) -> int:
        return self.table.height

    def __getitem__(self, rows: slice) -> "Queries":
        return Queries(compact(self.table[rows]))

    def __iter__(self) -> Iterator[Query]:
        for name, terms, ids, *texts, gold, error in self.table.iter_rows(buffer_size=64):
            yield Query(name, terms, ids, plain_results(*texts), gold, error)

    @property
    def sizes(self) -> list[int]:
        return self.table["id"].list.len().to_list()

    @property
    def weights(self) -> pl.Series:
        """Each query's size in results, of which a long one counts for several."""
        each = (pl.element().str.len_bytes() // USUAL_BYTES + 1).cast(pl.Int64)
        return self.table["snippet"].list.eval(each).list.sum().clip(1)


def compact(frame: pl.DataFrame) -> pl.DataFrame:
    """A copy to send. Some rows of a frame still refer to the text of all of them."""
    return pl.read_ipc_stream(
        frame.write_ipc_stream(None, compat_level=pl.CompatLevel.oldest()).getvalue()
    )


def _with_indices(results: pl.DataFrame) -> pl.DataFrame:
    """Where two indices of a query use one id, all its results are named `index/id`."""
    if results["index"].n_unique() < 2:
        return results
    shared = pl.col("id").is_not_null() & (pl.col("index").n_unique().over("query", "id") > 1)
    qualified = pl.coalesce(pl.concat_str("index", "id", separator="/"), "id")
    return results.with_columns(shared=shared).with_columns(
        id=pl.when(pl.col("shared").any().over("query")).then(qualified).otherwise("id")
    )


def _merge_repeats(results: pl.DataFrame) -> pl.DataFrame:
    """Rows with one id and one text are one result, listed once for each of its classes."""
    if not results.drop_nulls("id").select("query", "id").is_duplicated().any():
        return results
    without_id = pl.when(pl.col("id").is_null()).then(pl.int_range(pl.len())).alias("row")
    return results.group_by("query", "id", *TEXTS, without_id, maintain_order=True).agg(
        pl.col("gold").explode().drop_nulls().unique(maintain_order=True)
    )
