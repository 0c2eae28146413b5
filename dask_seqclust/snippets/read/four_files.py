"""Reads labelled data sets in the layout of AMBIENT, ODP-239, MORESQUE and SemEval-2013."""

from pathlib import Path

import polars as pl

from dask_seqclust.snippets.queries import ROW


def read_four_files(folder: str) -> pl.DataFrame:
    def table(name: str, *columns: str) -> pl.DataFrame:
        return pl.read_csv(
            Path(folder) / name,
            separator="\t",
            quote_char=None,
            infer_schema=False,
            new_columns=columns,
        )

    topics = table("topics.txt", "topic", "query").with_columns(terms=pl.col("query").str.replace_all("_", " "))
    results = table("results.txt", "id", "url", "title", "snippet")
    gold = table("STRel.txt", "gold", "id").group_by("id").agg("gold")
    results = results.join(gold, on="id", how="left", maintain_order="left")
    results = results.with_columns(topic=pl.col("id").str.split(".").list.first())
    return topics.join(results, on="topic", how="left", maintain_order="left_right").select(*ROW)
