"""The table of response formats: where each engine keeps its results, and the query."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from dask_seqclust.files import nested

Hits = list[Any]


def reach(value: Any, paths: str) -> list[Any]:
    """All that dotted paths lead to. Spaces part them, and `*` in one is any key."""
    return [found for path in paths.split() for found in _follow(value, path.split("."))]


def _follow(value: Any, keys: list[str]) -> Iterator[Any]:
    if not keys:
        yield value
        return
    for fields in filter(None, map(_object, value if isinstance(value, list) else [value])):
        for key in fields if keys[0] == "*" else fields.keys() & keys[:1]:
            yield from _follow(fields[key], keys[1:])


def _object(value: Any) -> dict[str, Any] | None:
    """Solr repeats a request in JSON as text."""
    value = nested.parse_json(value) if isinstance(value, str) else value
    return value if isinstance(value, dict) else None


def items(value: Any, paths: str) -> Hits:
    """The items of the lists at `paths`."""
    return [item for some in reach(value, paths) if isinstance(some, list) for item in some]


@dataclass(frozen=True)
class Engine:
    """Each text has paths, as for `reach`.

    A response is this engine's if it has a list at one of `results`, or anything at `empty`.
    `complete` adds to the results what the response keeps apart from them.
    """

    results: str
    query: str = ""
    empty: str = ""
    partial: str = ""  # true or above 0 where some results are missing
    complete: Callable[[dict[str, Any], Hits], Hits] = lambda _, hits: hits


def _with_inner_hits(response: dict[str, Any], hits: Hits) -> Hits:
    """A collapsed hit stands for its group. Without hits, those that aggregations hold count."""
    buckets = "aggregations.*.hits.hits aggregations.*.buckets.*.hits.hits"
    distinct: dict[object, Any] = {}
    for hit in filter(lambda hit: isinstance(hit, dict), hits or items(response, buckets)):
        group = items(hit, "inner_hits.*.hits.hits") if "fields" in hit else []
        group = [one for one in group if isinstance(one, dict) and "_nested" not in one]
        for one in [{**hit, "inner_hits": None}, *group] if group else [hit]:
            key = (str(one.get("_index")), str(one.get("_id"))) if group else len(distinct)
            distinct.setdefault(key, {**one, "_explanation": None})
    return list(distinct.values())


def _with_highlighting(response: dict[str, Any], documents: Hits) -> Hits:
    """Solr files highlights under each document's unique key, without naming that field."""
    highlights = response.get("highlighting")
    documents = [one for one in documents if isinstance(one, dict)]
    if not (highlights and documents and isinstance(highlights, dict)):
        return documents
    fields = ["id", *documents[0]]
    values = [[nested.as_text(one.get(field)) for one in documents] for field in fields]
    keys = max(
        values, key=lambda texts: (texts == list(highlights), len(highlights.keys() & texts))
    )
    if highlights.keys().isdisjoint(keys):
        if len(highlights) != len(documents):
            return documents
        keys = list(highlights)  # the key was not asked for, but the order is the same
    return [
        {**one, "_id": key, "highlighting": highlights.get(key)}
        for one, key in zip(documents, keys, strict=True)
    ]


def _from_columns(response: dict[str, Any], rows: Hits) -> Hits:
    columns = items(response, "columns schema")
    names = [str(one.get("name") if isinstance(one, dict) else one) for one in columns]
    return [dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in rows]


# The first that fits is taken.
ENGINES = {
    "CloudSearch": Engine("hits.hit"),
    "Elasticsearch, OpenSearch": Engine(
        "hits.hits",
        empty="hits.total _shards.total",
        partial="timed_out _shards.failed",
        complete=_with_inner_hits,
    ),
    "Solr": Engine(
        "response.docs grouped.*.groups.doclist.docs grouped.*.doclist.docs expanded.*.docs",
        query="responseHeader.params.q responseHeader.params.json.query",
        empty="grouped.*.matches",
        partial="responseHeader.partialResults",
        complete=_with_highlighting,
    ),
    "Typesense, Algolia, Meilisearch": Engine("hits grouped_hits.hits", query="request_params.q"),
    "Vespa": Engine("root.children", empty="root.fields.totalCount", partial="root.errors"),
    "Azure AI Search": Engine("value"),
    "Google": Engine("items", query="queries.request.searchTerms", empty="queries.request"),
    "Bing": Engine("webPages.value", query="queryContext.originalQuery", empty="queryContext"),
    "Brave": Engine("web.results", query="query.original", empty="query.original"),
    "SerpApi": Engine("organic_results", query="search_parameters.q"),
    "Serper": Engine("organic", query="searchParameters.q"),
    "MediaWiki": Engine("query.search"),
    "Carrot2": Engine("documents", query="queryHint parameters.queryHint"),
    "SQL, ES|QL": Engine("rows values datarows", complete=_from_columns),
    "SearXNG and others": Engine("results docs snippets"),
}
# A value without any of these keys is no engine's, which spares most results the whole table.
_FIRST_KEYS = {
    path.partition(".")[0]
    for engine in ENGINES.values()
    for path in f"{engine.results} {engine.empty}".split()
}


def engine_of(response: dict[str, Any]) -> Engine | None:
    if _FIRST_KEYS.isdisjoint(response):
        return None
    for engine in ENGINES.values():
        if any(isinstance(found, list) for found in reach(response, engine.results)):
            return engine
    return next((engine for engine in ENGINES.values() if reach(response, engine.empty)), None)
