"""Finds the columns of a table of search results: by their names, and else by their text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.columns import listed, matching, plain

RoleColumns = dict[str, list[str]]

# For each role, the likeliest name first, in lower case and without separators.
NAMES = {
    "query": "query searchquery querytext querystring queryname userquery searchterm searchterms "
    "searchphrase search q kw keyword term queryid qid",
    "id": "id resultid docid documentid docno objectid",
    "title": "title titles resulttitle pagetitle headline heading subject productname name",
    "snippet": "snippet snippets resultsnippet snippettext description summary abstract excerpt "
    "content contents pagecontent text texts body bodytext paragraphs passages",
    "url": "url resulturl pageurl link href uri",
    "gold": "gold goldlabel goldclass goldcategory subtopic subtopicid category class label",
}
PROSE_WORDS = 5
ROWS_WEIGHED = 1_000

_RANKS = {name: (role, at) for role in NAMES for at, name in enumerate(NAMES[role].split())}
_LAST = len(_RANKS)
# Names that say nothing of what they hold: `_source.title` and `title.raw` are titles.
_WRAPPERS = {"source", "fields", "document", "payload", "metadata", "attributes", "properties"}
_VALUES = {"raw", "value", "rendered", "text", "name", "keyword", "oid"}
_HIGHLIGHTS = re.compile(
    r"(@search\.)?highlight(s|ing)?(\.|$)|_(formatted|highlightResult|snippetResult)\."
)
# Solr's dynamic fields end in their type or language.
_LANGUAGES = "ar|cs|da|de|el|en|es|fi|fr|hi|hu|it|ja|ko|nl|pl|pt|ro|ru|sv|th|tr|uk|zh"
_TYPE = re.compile(rf"(?<=.)_(t|s|ss|txt(_[a-z]+)?|{_LANGUAGES})$")
_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|\p{Thai}{1,4}|\pL\s+\pL|\pL\PL*$"


@dataclass(frozen=True)
class _Named:
    """What a column's name says. `holder` leads to the object that it describes."""

    column: str
    role: str | None
    rank: int = _LAST
    holder: tuple[str, ...] = ()
    highlight: bool = False

    def describes(self, holder: tuple[str, ...]) -> bool:
        """Beside `page.body`, `page.name` is the result's title and `author.name` is not."""
        return holder[: len(self.holder)] == self.holder


def is_known(column: str, given: Mapping[str, str]) -> bool:
    return bool(_named(column).role or matching(given.values(), [column]))


def own_columns(table: pl.DataFrame) -> list[str]:
    """The input's columns, without those that the readers add."""
    return [column for column in table.columns if not column.startswith("\0")]


def find_roles(table: pl.DataFrame, given: Mapping[str, str]) -> RoleColumns:
    """Each role's columns, the likeliest first. `given` has the names that the user gave."""
    columns = own_columns(table)
    chosen = {role: _called(name, columns) for role, name in given.items()}
    taken = {column for some in chosen.values() for column in some}
    if "engine" in columns:  # SearXNG's category is the tab that was searched
        taken.add("category")
    named = [_named(column) for column in columns if column not in taken]
    fields = [one for one in named if not one.highlight]

    titles = [one for one in fields if one.role == "title" and one.rank != _RANKS["name"][1]]
    home = min((one.holder for one in titles), key=len, default=())
    snippets = chosen.get("snippet", _snippets(table, fields, home))
    if snippets and not titles:
        home = _named(snippets[0]).holder
    found = {role: _ranked(table, fields, role, home) for role in NAMES} | {"snippet": snippets}
    highlights = [one for one in named if one.highlight]
    for role in ("title", "snippet"):
        found[role] = found[role] + _ranked(table, highlights, role, None)
    return found | chosen


def refuse_missing(
    roles: RoleColumns, given: Mapping[str, str], columns: list[str], where: str
) -> None:
    missing = [role for role in given if not roles[role]]
    if not roles["title"] and not roles["snippet"]:
        missing.append("snippet")
    for role in missing:
        wanted = f'column "{given[role]}"' if role in given else f"{role} column"
        names = listed(columns)
        raise InputError(f"{where}: no {wanted} among {names}; name it with --{role}-column")


def _called(name: str, columns: list[str]) -> list[str]:
    untyped = [column for column in columns if _TYPE.sub("", column) == name]
    inner = [column for column in columns if f".{name}." in f".{column}"]
    found = matching([name], columns) or untyped or inner
    return sorted(found, key=lambda column: (column != name, _named(column).highlight))


@lru_cache(4096)
def _named(column: str) -> _Named:
    if mark := _HIGHLIGHTS.match(column):
        field = _named(column[mark.end() :])
        return replace(field, column=column, role=field.role or "snippet", highlight=True)
    *outer, last = column.split(".")
    holder = tuple(part for part in outer if plain(part) not in _WRAPPERS or part == "source")
    if holder and plain(column) in _RANKS:  # doc.id
        return _Named(column, *_rank(column))
    role, rank = _rank(last)
    if holder and (above := _rank(holder[-1]))[0]:
        holds_text = above[0] in ("title", "snippet") and role in (None, "snippet")
        if holds_text or plain(last) in _VALUES:
            return _Named(column, *above, holder[:-1])
    if last == "query":  # what was asked lies apart from what was found
        holder = ()
    return _Named(column, role, -1 if last == "_id" else rank, holder)


def _rank(name: str) -> tuple[str | None, int]:
    untyped = plain(_TYPE.sub("", name.strip().lower()))
    usual = _RANKS.get(plain(name)) or _RANKS.get(untyped)
    return usual or ("title" if untyped.endswith("title") else None, _LAST)


def _ranked(
    table: pl.DataFrame, named: list[_Named], role: str, home: tuple[str, ...] | None
) -> list[str]:
    fitting = [one for one in named if one.role == role and (home is None or one.describes(home))]
    fitting.sort(key=lambda one: (one.rank, one.column.count("."), len(one.column)))
    if role not in ("title", "snippet") or len(fitting) < 2:
        return [one.column for one in fitting]
    # Beside `texts.content` may lie `texts.lang`, which the name alone does not tell from text.
    words = {one.column: _words(table[one.column]) for one in fitting}
    fitting.sort(key=lambda one: (one.rank, -sum(words[one.column])))
    best, *others = (one.column for one in fitting)
    return [best, *(column for column in others if "." not in column or max(words[column]) > 1)]


def _snippets(table: pl.DataFrame, named: list[_Named], home: tuple[str, ...]) -> list[str]:
    """The columns with a usual name, and the wordiest for the results that have none of them."""
    found = _ranked(table, named, "snippet", home)
    # Without any known name the first row may be no header, and guessing would lose it.
    if not any(one.role for one in named) and not any("." in one.column for one in named):
        return found
    others = [one for one in named if one.role in (None, "snippet") and one.column not in found]
    while True:
        with_text = table.filter(pl.any_horizontal(False, pl.col(found).is_not_null()))
        totals = {}
        for one in others if len(with_text) < len(table) else []:
            if one.column not in found and with_text[one.column].is_null().all():
                words = _words(table[one.column])
                if sum(words) >= (1 if one.role else PROSE_WORDS * len(words)):
                    totals[one.column] = sum(words)
        if not totals:
            return found
        found.append(max(totals, key=totals.__getitem__))


def _words(column: pl.Series) -> list[int]:
    """The number of words in each distinct text, so that a repeated notice weighs little."""
    texts = column.drop_nulls().head(ROWS_WEIGHED)
    texts = texts if texts.dtype == pl.String else texts.list.join(" ")
    return texts.unique().str.count_matches(_WORD).to_list() or [0]
