"""Batches of queries, drawn from real results, and writers for each kind of file."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import polars as pl

from dask_seqclust.snippets.read import read_queries

FIELDS = ["title", "snippet", "url"]


@cache
def batch_of(count: int, results: int, data_set: Path) -> pl.DataFrame:
    """`count` queries, each a different draw of `results` from one query of the data set."""
    columns = ["id", *FIELDS, "gold"]
    real = read_queries(data_set).table.select("query", *columns).explode(columns)
    pools = real.with_columns(pl.col("gold").list.first()).partition_by("query")
    return pl.concat(
        pools[number % len(pools)]
        .sample(results, seed=number)
        .with_columns(pl.col("query") + f" {number}")
        for number in range(count)
    )


def _queries(frame: pl.DataFrame) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    for (query,), rows in frame.group_by("query", maintain_order=True):
        yield query, rows.select("id", *FIELDS).to_dicts()


def _responses(shape: Callable[[str, list[Any]], object]) -> Callable[[pl.DataFrame, Path], object]:
    return lambda frame, path: path.write_text(
        "\n".join(json.dumps(shape(*query)) for query in _queries(frame))
    )


def _elasticsearch(query: str, results: list[Any]) -> object:
    return {"query": query, "hits": {"hits": [{"_id": r["id"], "_source": r} for r in results]}}


def _solr(query: str, results: list[Any]) -> object:
    return {"responseHeader": {"params": {"q": query}}, "response": {"docs": results}}


def _carrot2(frame: pl.DataFrame, path: Path) -> None:
    def tag(name: str, content: str) -> str:
        return f"<{name}>{content}</{name}>"

    def document(result: dict[str, Any]) -> str:
        return tag("document", "".join(tag(name, escape(result[name] or "")) for name in FIELDS))

    searches = (
        tag("searchresult", tag("query", escape(query)) + "".join(map(document, results)))
        for query, results in _queries(frame)
    )
    path.write_text(tag("searches", "".join(searches)), encoding="utf-8")


def _four_files(frame: pl.DataFrame, path: Path) -> None:
    frame = frame.with_columns(topic=pl.col("query").rle_id() + 1).with_columns(
        ID=pl.format("{}.{}", "topic", pl.int_range(1, pl.len() + 1).over("topic")),
        subTopicID=pl.format("{}.{}", "topic", pl.col("gold").rank("dense").over("topic")),
    )
    path.mkdir(exist_ok=True)
    for name, rows in {
        "topics": frame.select(ID="topic", description="query").unique(maintain_order=True),
        "results": frame.select("ID", "url", "title", "snippet"),
        "STRel": frame.select("subTopicID", resultID="ID").drop_nulls(),
    }.items():
        rows.write_csv(path / f"{name}.txt", separator="\t", quote_style="never")


WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    "results.csv": pl.DataFrame.write_csv,
    "results.jsonl": pl.DataFrame.write_ndjson,
    "results.parquet": pl.DataFrame.write_parquet,
    "results.xlsx": lambda frame, path: frame.drop("url").write_excel(path),
    "elasticsearch.json": _responses(_elasticsearch),
    "solr.json": _responses(_solr),
    "carrot2.xml": _carrot2,
    "four-files": _four_files,
}
