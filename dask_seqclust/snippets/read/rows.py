"""Turns a table of search results, from one chunk of the input, into rows of one form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from dask_seqclust.files import nested
from dask_seqclust.files.tables import LINE
from dask_seqclust.snippets.read.fields.roles import RoleColumns
from dask_seqclust.snippets.read.formats.responses import (
    ERROR,
    NO_RESULTS,
    PARTIAL,
    QUERY,
    RESPONSE,
)
from dask_seqclust.snippets.read.queries import CLASSES, ROW, TEXTS

_INDEX_COLUMNS = ("_index", "_federation.indexUid", "[shard]")


@dataclass(frozen=True)
class Origin:
    """A file or frame. `query` and `terms` are for the results that name no query."""

    name: str
    query: str
    terms: str = ""


@dataclass(frozen=True)
class Survey:
    """What the other chunks of its input, and the user, need to know of a chunk."""

    origin: Origin
    rows: int = 0
    lines: int = 0
    responses: int = 0
    unnamed_responses: int = 0
    named_rows: int = 0  # outside responses, as are `unnamed_rows`
    unnamed_rows: int = 0
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Excerpt:
    """A chunk's rows. They become rows like `ROW` once the other chunks have been surveyed."""

    rows: pl.DataFrame = field(repr=False)
    survey: Survey

    def __sizeof__(self) -> int:
        return int(self.rows.estimated_size())

    def settled(self, before: Survey, whole: Survey) -> pl.DataFrame:
        """Given the sums of the chunks before this one, and of all chunks of its input."""
        if "response" not in self.rows.columns:
            return self.rows
        origin, query, response = whole.origin, pl.col("query"), pl.col("response")
        name = pl.lit(origin.query)
        if whole.unnamed_responses > 1:
            number = response + before.responses
            name = pl.concat_str(name, number, separator=" ", ignore_nulls=True)
        unsaid = query.is_null() & (response.is_not_null() | (not whole.named_rows))
        blank = query.is_null() & ~unsaid
        line = pl.format(", line {}", pl.col("line") + before.lines + 1).fill_null("")
        start = pl.coalesce(*TEXTS, pl.lit("")).str.head(40).str.replace_all(r"\s+", " ")
        no_query = pl.format('the result "{}" has no query; fill it in on every row', start)
        problem = pl.coalesce("error", pl.when(blank).then(no_query))
        return self.rows.with_columns(
            query=pl.when(unsaid).then(name).otherwise(query).fill_null(""),
            terms=pl.when(unsaid).then(pl.lit(origin.terms)).otherwise("terms").fill_null(""),
            error=pl.concat_str(pl.lit(origin.name), line, pl.lit(": "), problem),
        ).select(ROW)


def excerpt_of(
    table: pl.DataFrame,
    roles: RoleColumns,
    given: Mapping[str, str],
    origin: Origin,
    lines: int = 0,
) -> Excerpt:
    def added(*names: str) -> pl.Series:
        return role_values(table, [name for name in names if name in table.columns])

    own_query, in_response = role_values(table, roles["query"][:1]), added(RESPONSE).is_not_null()
    # A document's "keyword" field is not what its response answers.
    stated = own_query.is_not_null() & ("query" in given or roles["query"][:1] == ["query"])
    asked = added(QUERY).fill_null(own_query.set(~stated, None)).zip_with(in_response, own_query)
    rows = pl.select(
        query=asked.str.normalize().str.replace_all(r"\s{2,}|[^\S ]", " "),
        terms=asked.str.replace_all(r"\b\w+:([^\s/])", "${1}"),  # title:jaguar
        is_result=added(NO_RESULTS).is_null(),
        id=role_values(table, roles["id"][:1]),
        index=added(*_INDEX_COLUMNS),
        title=role_values(table, roles["title"]),
        snippet=role_values(table, roles["snippet"], joined=True),
        url=role_values(table, roles["url"]),
        gold=_classes(table[roles["gold"][0]] if roles["gold"] else added()),
        error=added(ERROR),
        line=added(LINE).cast(pl.Int64),
        response=added(RESPONSE).cast(pl.Int64),
    ).filter(pl.any_horizontal(pl.col("query", "response", "error", *TEXTS).is_not_null()))

    used = [f'{role} "{columns[0]}"' for role, columns in roles.items() if columns]
    notes = [f"Columns: {', '.join(used)}"] if used else []
    if added(PARTIAL).is_not_null().any():
        notes.append(f"{origin.name}: the engine timed out or lost shards; results may be missing")
    unnamed, loose = rows["query"].is_null(), rows["response"].is_null()
    survey = Survey(
        origin,
        rows=rows.height,
        lines=lines,
        responses=rows["response"].drop_nulls().n_unique(),
        unnamed_responses=rows["response"].filter(unnamed & ~loose).n_unique(),
        named_rows=int((loose & ~unnamed).sum()),
        unnamed_rows=int((loose & unnamed).sum()),
        notes=tuple(notes),
    )
    return Excerpt(rows, survey)


def role_values(table: pl.DataFrame, columns: Sequence[str], joined: bool = False) -> pl.Series:
    """Each row's first value among `columns`. A list gives its first item, or all `joined`."""
    values = pl.repeat(None, table.height, dtype=pl.String, eager=True)
    for name in columns:
        column = table[name] if table[name].dtype.is_nested() else table[name].cast(pl.String)
        if column.dtype != pl.String or column.str.starts_with("[").any():
            parts = _lists(column)
            column = parts.list.join(" ... ") if joined else parts.list.first()
        values = values.fill_null(column.str.strip_chars().replace("", None))
    return values


def _classes(column: pl.Series) -> pl.Series:
    """The gold classes of each result, however their names were typed."""
    if column.is_null().all():
        return column.cast(CLASSES)
    name = pl.element().str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    return _lists(column).list.eval(name).list.unique(maintain_order=True)


def _lists(column: pl.Series) -> pl.Series:
    """Each cell as a list: the items of a JSON list, or else the cell alone."""
    if column.dtype == pl.String:
        cells = column.to_frame("cell").select(pl.concat_list("cell")).to_series()
        texts = column.filter(column.str.contains(r"(?s)^\[.*\]$")).unique().to_list()
        items = {text: found for text in texts if (found := _items(text)) is not None}
        parsed = column.replace_strict(items, default=None, return_dtype=CLASSES)
        column = parsed.fill_null(cells) if items else cells
    cell = pl.element().str.strip_chars()
    return column.list.eval(cell.filter(cell != ""))


def _items(text: str) -> list[str] | None:
    # pandas writes a list with single quotes.
    wrapped = nested.parse_json(f"[{text}]") or nested.parse_json(f"[{text}]".replace("'", '"'))
    if not wrapped or len(wrapped) > 1 or not all(isinstance(one, str) for one in wrapped[0]):
        return None
    return list(wrapped[0])
