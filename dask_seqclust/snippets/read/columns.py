"""Finds the columns of a table of search results by their usual names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files import nested
from dask_seqclust.files.columns import listed, matching
from dask_seqclust.snippets.read.queries import CLASSES, ROW, TEXTS

# For each role, the likeliest name first, in lower case and without separators.
NAMES = {
    "query": "query searchquery querytext querystring queryname searchterm searchterms search q "
    "keyword term queryid qid",
    "id": "id resultid docid documentid docno",
    "title": "title resulttitle pagetitle headline heading subject name",
    "snippet": "snippet snippets resultsnippet snippettext description summary abstract excerpt "
    "content contents text body",
    "url": "url resulturl pageurl link href uri",
    "gold": "gold goldlabel goldclass goldcategory subtopic subtopicid category class label",
}
# A record from a search engine's response carries that response's number and query.
# A response without results leaves one record, marked as such.
RESPONSE, QUERY, NO_RESULTS = "\0response", "\0query", "\0no results"
PROSE_WORDS = 5
_SOLR_TYPE = re.compile(r"(?<=.)_(t|s|ss|en|txt(_[a-z]+)?)$")


@dataclass(frozen=True)
class Columns:
    """`given` maps roles to the user's columns. `notes` gathers what was found, each thing once."""

    given: Mapping[str, str]
    query: str | None
    notes: dict[str, None] = field(default_factory=dict)

    def knows(self, column: str) -> bool:
        return any(self.matching(role, [column]) for role in NAMES)

    def matching(self, role: str, columns: list[str]) -> list[str]:
        """The columns that can play `role`, the likeliest first."""
        names = [self.given[role]] if role in self.given else NAMES[role].split()
        taken = matching((name for other, name in self.given.items() if other != role), columns)
        free = [column for column in columns if column[0] != "\0" and column not in taken]
        untyped = {_SOLR_TYPE.sub("", column): column for column in free}
        return matching(names, free) + [untyped[name] for name in matching(names, list(untyped))]

    def rows(self, table: pl.DataFrame, where: str, fallback_query: str) -> pl.DataFrame:
        """`table` as rows like `ROW`. Results without a query go under `fallback_query`."""
        if table.is_empty():
            raise InputError(f"{where}: holds no search results")
        found = self._find(table, where)
        roles = {role: _text(table, role, columns) for role, columns in found.items()}
        rows = pl.DataFrame(roles).with_columns(
            self._queries(table, roles["query"], fallback_query)
        )
        rows = rows.with_columns(
            pl.col("query").str.normalize().str.replace_all(r"\s{2,}|[^\S ]", " "),
            pl.col("terms").str.replace_all(r"\b\w+:([^\s/])", "${1}"),  # title:jaguar
            is_result=table[NO_RESULTS].is_null() if NO_RESULTS in table.columns else True,
            gold=_classes(roles["gold"]),
        )
        rows = rows.filter(pl.any_horizontal(pl.col("query", *TEXTS).is_not_null()))
        if (nameless := rows.filter(pl.col("query").is_null())).height:
            text = nameless.select(pl.coalesce(TEXTS)).item(0, 0)
            raise InputError(
                f'{where}: the result "{" ".join(text[:40].split())}" has no query; '
                "fill the query in on every row"
            )
        if rows.is_empty():
            raise InputError(f"{where}: holds no search results")
        return rows.select(ROW)

    def _queries(self, table: pl.DataFrame, named: pl.Series, fallback: str) -> pl.DataFrame:
        """Each row's query and terms: from its response, its own column, the user or the file."""
        if RESPONSE not in table.columns:
            table = table.with_columns(pl.lit(None, pl.String).alias(n) for n in (RESPONSE, QUERY))
        response = table[RESPONSE]
        # A document's own "query" or "keyword" field is not what its response answers.
        said = table[QUERY].zip_with(response.is_not_null(), named)
        unsaid = said.is_null() & (response.is_not_null() | said.is_null().all())
        if not unsaid.any():
            return pl.DataFrame({"query": said, "terms": said})
        if self.query is None:
            self.notes["The input names no query; --query gives its words"] = None
        name = pl.lit(self.query or fallback)
        if response.filter(unsaid).n_unique() > 1:
            name = pl.concat_str(name, response, separator=" ")
        return pl.select(
            query=pl.when(unsaid).then(name).otherwise(said),
            terms=pl.when(unsaid).then(pl.lit(self.query or "")).otherwise(said),
        )

    def _find(self, table: pl.DataFrame, where: str) -> dict[str, list[str]]:
        visible = [column for column in table.columns if column[0] != "\0"]
        found = {role: self.matching(role, visible) for role in NAMES}
        # Without any known name the first row may be no header, and guessing would lose it.
        if not found["snippet"] and "snippet" not in self.given and any(found.values()):
            found["snippet"] = _prose(table, [name for name in visible if not self.knows(name)])
        missing = [role for role in self.given if not found[role]]
        if not found["title"] and not found["snippet"]:
            missing.append("snippet")
        if missing and (visible or QUERY not in table.columns):
            role = missing[0]
            wanted = f'column "{self.given[role]}"' if role in self.given else f"{role} column"
            raise InputError(
                f"{where}: no {wanted} among {listed(visible)}; name it with --{role}-column"
            )
        used = [f'{role} "{columns[0]}"' for role, columns in found.items() if columns]
        if used:
            self.notes[f"Columns: {', '.join(used)}"] = None
        return found


def _prose(table: pl.DataFrame, columns: list[str]) -> list[str]:
    """The column with the longest texts, if they are sentences."""
    top = table.head(1000).select(name for name in columns if table[name].dtype == pl.String)
    counts = top.select(pl.all().str.count_matches(r"\pL\s+\pL").mean().fill_null(0))
    words = {column.name: column.item() + 1 for column in counts}
    longest = sorted(words, key=words.__getitem__)[-1:]
    return [name for name in longest if words[name] >= PROSE_WORDS]


def _text(table: pl.DataFrame, role: str, columns: list[str]) -> pl.Series:
    """A role's values. A result's text may lie in any of its columns, and in several parts."""
    values = pl.repeat(None, table.height, dtype=pl.String, eager=True)
    for name in columns if role in TEXTS else columns[:1]:
        column = table[name]
        if role == "gold":
            return column
        if column.dtype != pl.String or column.str.starts_with("[").any():
            parts = _lists(column)
            column = parts.list.join(" ... ") if role == "snippet" else parts.list.first()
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
