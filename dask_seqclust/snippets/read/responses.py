"""Reads JSON and XML: search engines' responses, Carrot2's inputs, and a record a result."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import Any
from xml.etree import ElementTree

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files import nested
from dask_seqclust.files.sources import Source
from dask_seqclust.files.text import decode
from dask_seqclust.snippets.read.columns import NO_RESULTS, QUERY, RESPONSE, Columns

Record = dict[str, Any]

# Where a response keeps its results: Elasticsearch, Solr, Carrot2, SearXNG and its like.
RESULT_PATHS = ("hits.hits", "response.docs", "documents", "results", "hits", "items", "snippets")
QUERY_PATHS = ("query", "responseHeader.params.q", "queryHint", "parameters.queryHint", "q")
BATCH_PATHS = ("responses", "queries")
RECORDS_AT_ONCE = 50_000

_HOLDERS = frozenset(path.partition(".")[0] for path in RESULT_PATHS + BATCH_PATHS)
# Numbers stay as they were written: the id 1.10 is not 1.1.
_DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False
)
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff]|(?:#|//|```).*)*+")
# Engines cut snippets in the middle of an emoji, which leaves half a surrogate pair.
_ESCAPE = re.compile(r"\\(?i:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))")
_DECLARED = re.compile(rb"""<\?xml[^>]*encoding=["'](?!utf)([\w.-]+)""", re.IGNORECASE)


def json_values(file: Source, encoding: str | None = None) -> Iterator[Any]:
    """The values of a file that holds one or many. An array stands for its items."""
    text = decode(file.read(), file.name, encoding)
    text = _ESCAPE.sub(lambda escape: "" if escape[1] else escape[0], text)
    end = 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        try:
            value, end = _DECODER.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise InputError(
                f"{file.name}, line {error.lineno}: broken JSON ({error.msg}); mend or remove it"
            ) from None
        except RecursionError:
            raise InputError(f"{file.name}: the JSON is nested too deeply") from None
        yield from value if isinstance(value, list) else [value]


def xml_values(file: Source, encoding: str | None) -> list[Record]:
    data = file.read()
    declared = _DECLARED.match(data)
    text = decode(data, file.name, encoding or (declared[1].decode() if declared else None))
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{file.name}: broken XML ({error}); mend it") from None
    responses = [_carrot2(part) for part in root.iter("searchresult")]
    responses += [_solr(part) for part in root.iter("response")]
    if not responses:
        raise InputError(
            f"{file.name}: holds <{root.tag}>, not Carrot2's <searchresult> or Solr's <response>"
        )
    return responses


def _carrot2(result: ElementTree.Element) -> Record:
    def fields(document: ElementTree.Element) -> Record:
        named = {child.get("key", child.tag): _xml_text(child) for child in document}
        return {**document.attrib, **named}

    documents = [fields(document) for document in result.iterfind("document")]
    return {"query": result.findtext("query"), "documents": documents}


def _solr(response: ElementTree.Element) -> Record:
    documents = [
        {field.get("name", ""): list(map(_xml_text, field)) or field.text for field in document}
        for document in response.iterfind("result/doc")
    ]
    return {
        "query": response.findtext(".//lst[@name='params']/str[@name='q']"),
        "documents": documents,
    }


def _xml_text(element: ElementTree.Element) -> str:
    # Carrot2 keeps a custom field's text in an attribute of a <value>.
    values = (value.get("value", "") for value in element.iter("value"))
    return "".join([*element.itertext(), *values])


def _records(value: Any, numbers: Iterator[int]) -> Iterator[Record]:
    """The results of a response, or else `value` as one result."""
    if not isinstance(value, dict) or "snippet" in value or _HOLDERS.isdisjoint(value):
        yield _result(value)
    elif responses := _first(value, BATCH_PATHS, list):
        for response in responses:
            yield from _records(response, numbers)
    elif (results := _first(value, RESULT_PATHS, list)) is None:
        yield _result(value)
    else:
        query = (_first(value, QUERY_PATHS, str) or "").strip()
        origin = {RESPONSE: str(next(numbers)), QUERY: None if query in ("", "*:*") else query}
        highlights = _first(value, ["highlighting"], dict)
        for result in map(_result, results):
            if highlights and (fragments := highlights.get(str(result.get("id")))):
                result = {**fragments, "highlight": fragments, **result}
            if "engine" in result:  # SearXNG's category is the tab that was searched
                result.pop("category", None)
            yield result | origin
        if not results:
            yield origin | {NO_RESULTS: "yes"}


def _result(value: Any) -> Record:
    if not isinstance(value, dict):
        return {"snippet": value}
    if "_source" not in value and "_index" not in value:
        return value
    layers = (_first(value, [name], dict) or {} for name in ("highlight", "fields", "_source"))
    fields = {name: text for layer in layers for name, text in layer.items()}
    return {**value, **fields, "id": value.get("_id", fields.get("id"))}


def _first(response: Record, paths: Iterable[str], kind: type) -> Any:
    for path in paths:
        value: Any = response
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, kind):
            return value
    return None


def result_table(values: Iterable[Any], columns: Columns) -> pl.DataFrame:
    numbers = count(1)
    records = (one for value in values for one in _records(value, numbers))
    parts = [pl.DataFrame()]
    while part := list(islice(records, RECORDS_AT_ONCE)):
        keys = sorted(set().union(*part) - {""})
        inner = [name for name in nested.column_names(part[:100]) if "." in name]
        names = list(dict.fromkeys(keys + inner))
        if columns.matching("snippet", names):  # the other fields may be large, and are not needed
            names = [name for name in names if name[0] == "\0" or columns.knows(name)]
        parts.append(pl.DataFrame([nested.text_column(part, name) for name in names]))
    return pl.concat(parts, how="diagonal")
