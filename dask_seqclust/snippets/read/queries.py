"""Queries with their results, held in columns so that a batch is cheap to cut up and send."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.snippets.results import Result
from dask_seqclust.snippets.words.markup import plain_result

TEXTS = ("title", "snippet", "url")
CLASSES = pl.List(pl.String)
# What every reader yields, a row a result. `query` is a name, and `terms` what was searched for.
# A query without results has one row, in which `is_result` is false.
ROW = ("query", "terms", "is_result", "id", *TEXTS, "gold")


@dataclass(frozen=True)
class Query:
    """`gold` has the classes of each result, and none for a result that is not labelled."""

    name: str
    terms: str
    ids: list[str]
    results: list[Result]
    gold: list[list[str]]


@dataclass(frozen=True)
class Queries:
    """A row a query, with lists in the columns of its results. Markup goes on iteration."""

    table: pl.DataFrame
    notes: tuple[str, ...] = ()  # how the input was understood

    @classmethod
    def from_rows(cls, rows: pl.DataFrame, notes: tuple[str, ...] = ()) -> "Queries":
        """Group rows like `ROW`. A result without an id gets its position among its query's."""
        results = _merge_repeats(rows.filter("is_result")).with_columns(
            pl.col(TEXTS).fill_null(""),
            pl.col("gold").fill_null([]),
            pl.col("id").fill_null(pl.int_range(pl.len()).over("query").cast(pl.String)),
        )
        _refuse_shared_ids(results)
        lists = results.group_by("query").agg("id", *TEXTS, "gold")
        names = rows.select("query", "terms").unique("query", keep="first", maintain_order=True)
        table = names.join(lists, on="query", how="left", maintain_order="left")
        notes += _lookalikes(table["query"])
        return cls(table.with_columns(pl.col("id", *TEXTS, "gold").fill_null([])), notes)

    def __len__(self) -> int:
        return self.table.height

    def __getitem__(self, rows: slice) -> "Queries":
        # Gathered, since a slice of list columns still refers to all of their items.
        return Queries(self.table[list(range(len(self))[rows])])

    def __iter__(self) -> Iterator[Query]:
        for name, terms, ids, titles, snippets, urls, gold in self.table.iter_rows(buffer_size=64):
            yield Query(name, terms, ids, list(map(plain_result, titles, snippets, urls)), gold)

    @property
    def names(self) -> list[str]:
        return self.table["query"].to_list()

    @property
    def sizes(self) -> list[int]:
        return self.table["id"].list.len().to_list()

    @property
    def labelled(self) -> int:
        """How many results have a gold class."""
        classes = self.table["gold"].explode()
        return int((classes.list.len() > 0).sum())


def _merge_repeats(results: pl.DataFrame) -> pl.DataFrame:
    """Rows with one id and one text are one result, listed once for each of its classes."""
    if not results.drop_nulls("id").select("query", "id").is_duplicated().any():
        return results
    without_id = pl.when(pl.col("id").is_null()).then(pl.int_range(pl.len())).alias("row")
    return results.group_by("query", "id", *TEXTS, without_id, maintain_order=True).agg(
        pl.col("gold").explode().drop_nulls().unique(maintain_order=True)
    )


def _lookalikes(names: pl.Series) -> tuple[str, ...]:
    """Whether "US" is the query "us" cannot be told, so the user hears of it."""
    loose = names.str.normalize("NFKC").str.to_lowercase().str.strip_chars(".")
    alike = names.filter(loose.is_in(loose.filter(loose.is_duplicated()).head(1).to_list()))
    note = '"{}" and "{}" are read as two queries; spell them alike if they are one'
    return (note.format(*alike),) if len(alike) else ()


def _refuse_shared_ids(results: pl.DataFrame) -> None:
    ids = results.select("query", "id")
    if (shared := ids.filter(ids.is_duplicated())).height:
        query, result = shared.row(0)
        raise InputError(
            f'query "{query}": different results have the id "{result}"; '
            "give each its own id, or leave the ids out"
        )
