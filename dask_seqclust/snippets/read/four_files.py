"""Reads labelled data sets in the layout of AMBIENT, ODP-239, MORESQUE and SemEval-2013."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.chunks import Chunk
from dask_seqclust.files.sources import Source
from dask_seqclust.files.text import split_lines
from dask_seqclust.snippets.read.formats.cutting import whole_text
from dask_seqclust.snippets.read.queries import CLASSES, ROW
from dask_seqclust.snippets.read.rows import Excerpt, Origin, Survey

DataSet = dict[str, Source]
_HEADER = b"ID\turl\ttitle\tsnippet\n1.1\t"


def stem(file: Source) -> str:
    """A file's name without its folder, its extension and that of its compression."""
    name = PurePath(file.name).name
    return name[: name.lower().rindex(file.suffix)] if file.suffix else name


def split_data_sets(files: list[Source]) -> tuple[list[DataSet], list[Source]]:
    """The folders among `files` that are data sets, and the files that lie in none."""
    folders: dict[PurePath, DataSet] = defaultdict(dict)
    for file in files:
        if file.suffix == ".txt":
            name = stem(file).lower()
            folders[PurePath(file.name).parent]["results" if name == "docs" else name] = file
    data_sets = {}
    for folder, parts in folders.items():
        # Read as a plain table, a data set's results would all fall under one query.
        headed = "results" in parts and parts["results"].read(len(_HEADER)) == _HEADER
        if headed or parts.keys() & {"topics", "subtopics", "strel"}:
            if missing := sorted({"topics", "results"} - parts.keys()):
                raise InputError(
                    f"{folder}: {missing[0]}.txt is missing or empty; give the whole data set"
                )
            data_sets[folder] = parts
    others = [file for file in files if PurePath(file.name).parent not in data_sets]
    return list(data_sets.values()), others


def read_four_files(files: DataSet, encoding: str | None) -> Iterator[Chunk]:
    """One chunk, with an `Excerpt`. A result's id is its topic's id, a dot and a number."""
    topics = _table(files["topics"], encoding, "id", "description").select(
        topic="id",
        query=pl.when(pl.col("description").is_duplicated())
        .then(pl.format("{} ({})", "description", "id"))
        .otherwise("description"),
        terms=pl.col("description").str.replace_all("_", " "),
    )
    results = _table(files["results"], encoding, "id", "url", "title", "snippet").with_columns(
        topic=pl.col("id").str.replace(r"\.[^.]*$", ""), gold=pl.lit(None, CLASSES)
    )
    notes = _strays(files["results"], results.join(topics, on="topic", how="anti"), "topics.txt")
    if "strel" in files:
        labels = _table(files["strel"], encoding, "subtopicid", "resultid").rename(
            {"resultid": "id"}
        )
        notes += _strays(files["strel"], labels.join(results, on="id", how="anti"), "results.txt")
        gold = labels.group_by("id").agg(gold=pl.col("subtopicid").unique(maintain_order=True))
        results = results.drop("gold").join(gold, on="id", how="left", maintain_order="left")
    rows = topics.join(results, on="topic", how="left", maintain_order="left_right")
    if rows["id"].is_null().all():
        raise InputError(f"{files['results'].name}: no result's id starts with the id of a topic")
    unused = dict.fromkeys(("index", "error"), pl.lit(None, pl.String))
    rows = rows.with_columns(is_result=pl.col("id").is_not_null(), **unused).select(ROW)
    survey = Survey(Origin(files["results"].name, ""), rows.height, notes=tuple(notes))
    yield Chunk(Excerpt(rows, survey), 0, int(rows.estimated_size()))


def _table(file: Source, encoding: str | None, *names: str) -> pl.DataFrame:
    """Tabs separate cells, and nothing quotes them. The header may be missing or reordered."""
    lines = (
        split_lines(whole_text(file, encoding).encode(), file.name, "utf-8")
        .to_frame("text")
        .with_row_index("line", 1)
    )
    lines = lines.filter(pl.col("text").str.contains(r"\S"))
    for at, text in enumerate(lines["text"].head(20)):
        header = text.lower().replace('"', "").split()
        if "\t" in text and (sorted(header) == sorted(names) or header[0] == names[0]):
            names = tuple(header) if sorted(header) == sorted(names) else names
            lines = lines[at + 1 :]
            break
    if (odd := lines.filter(~pl.col("text").str.contains("\t"))).height:
        raise InputError(
            f"{file.name}, line {odd['line'][0]}: expected {', '.join(names)}, separated by tabs"
        )
    cells = lines["text"].str.splitn("\t", len(names)).struct.rename_fields(names).struct.unnest()
    return cells.with_columns(pl.all().str.strip_chars())


def _strays(file: Source, lines: pl.DataFrame, missing_from: str) -> list[str]:
    left_out = f"{file.name}: left out {lines.height:,} lines that match nothing in {missing_from}"
    return [f'{left_out}, such as "{name}"' for name in lines["id"].head(1)]
