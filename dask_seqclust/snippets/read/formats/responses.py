"""Turns JSON values, whether responses or single results, into one flat table."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from dask_seqclust.files import nested
from dask_seqclust.files.columns import matching
from dask_seqclust.files.tables import LINE
from dask_seqclust.snippets.read.fields.roles import NAMES, is_known
from dask_seqclust.snippets.read.formats.engines import ENGINES, Engine, engine_of, items, reach

Record = dict[str, Any]

# A result from a response carries that response's number and query.
# A response without results leaves one record, marked as such.
RESPONSE, QUERY, NO_RESULTS = "\0response", "\0query", "\0no results"
ERROR, PARTIAL = "\0error", "\0partial"
UNKNOWN_FIELDS_KEPT = 100

_DEEPEST = 12
_ERRORS = "error errors root.errors _shards.failures"
# Some engines' error bodies have no such key, and nothing but these.
_ERROR_BODY = {"message", "code", "status", "statusCode", "type", "link"}
_TEXTS = {*NAMES["title"].split(), *NAMES["snippet"].split()}
# Keys that make a value a response even beside a title of its own.
_HOLDERS = ("results", "documents", "hits", "response", "responses")
# A response, or a list of them, may lie under one of these.
_ENVELOPES = "responses queries results response rawResponse body data result"
_QUERY_PATHS = " ".join(engine.query for engine in ENGINES.values())
_SYNTAX = re.compile(r"^\{![^}]*\}|^\*(:\*)?$")


@dataclass(frozen=True)
class Broken:
    """What could not be parsed. It fails its own query, and no other."""

    problem: str
    line: int | None = None  # counted from 0
    query: str | None = None


@dataclass(frozen=True)
class _Response:
    results: list[Any]
    query: str | None = None
    error: str | None = None
    partial: bool = False
    line: int | None = None


def result_table(values: Iterable[Any], given: Mapping[str, str]) -> pl.DataFrame:
    """A row a result. `given` has the names that the user gave to roles."""
    query_names = [given["query"]] if "query" in given else NAMES["query"].split()
    records, number = [], 0
    for value in values:
        responses = _responses(value, query_names)
        if responses is None:
            records.append(_flat(value))
        for response in responses or []:
            number += 1
            origin = {
                RESPONSE: str(number),
                QUERY: response.query,
                ERROR: response.error,
                PARTIAL: "yes" if response.partial else None,
                LINE: nested.as_text(response.line),
            }
            found = [_flat(result) for result in response.results] or [{NO_RESULTS: "yes"}]
            records += [record | origin for record in found]
    uses = Counter(name for record in records for name in record if name)
    usual = {name for name, _ in uses.most_common(UNKNOWN_FIELDS_KEPT)}
    names = [name for name in uses if name in usual or name[0] == "\0" or is_known(name, given)]
    return pl.DataFrame([_column(records, name) for name in names])


def _responses(
    value: Any, query_names: list[str], asked: str | None = None, depth: int = 0
) -> list[_Response] | None:
    """The responses in `value`, or None if it is one result. `asked` is its envelope's query."""
    if isinstance(value, Broken):
        return [_Response([], value.query, value.problem, line=value.line)]
    if _are_objects(value):
        value = {"results": value}
    if not isinstance(value, dict) or depth > _DEEPEST or _is_result(value):
        return None
    asked = _query(value, query_names) or asked
    engine = engine_of(value)
    for key in ("results",) if engine else _ENVELOPES.split():
        inner = items(value, key) or [one for one in reach(value, key) if isinstance(one, dict)]
        found = [_responses(one, query_names, asked, depth + 1) for one in inner]
        if found and None not in found:
            return [response for some in found for response in some or []]
    if engine:
        return [_answer(engine, value, asked)]
    if error := _error(value):
        return [_Response([], asked, error)]
    for key in ("response", "data", "result"):
        if _are_objects(value.get(key)):
            return [_Response(value[key], asked)]
    return _by_query(value, query_names, depth)


def _is_result(value: Record) -> bool:
    if "snippet" in value or "_source" in value:
        return True
    if not value.keys().isdisjoint(_HOLDERS):
        return False
    return "title" in value or any(type(value[key]) is str for key in _TEXTS.intersection(value))


def _answer(engine: Engine, response: Record, asked: str | None) -> _Response:
    results = engine.complete(response, items(response, engine.results))
    flags = reach(response, engine.partial)
    partial = any(flag not in (False, "0", "false", None) for flag in flags)
    if results:
        return _Response(results, asked, partial=partial)
    cut_short = "the engine timed out or lost shards, and gave no results" if partial else None
    return _Response([], asked, _error(response) or cut_short)


def _are_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(one, dict) for one in value)


def _by_query(value: Record, query_names: list[str], depth: int) -> list[_Response] | None:
    """Reads `{"jaguar": […], "mercury": […]}`."""
    if 2 * sum(is_known(str(key), {}) for key in value) >= len(value):  # they are fields
        return None
    found = []
    for key, inner in value.items():
        if (responses := _responses(inner, query_names, str(key), depth + 1)) is None:
            return None
        found += responses
    return found


def _query(response: Record, names: list[str]) -> str | None:
    """What stands under a usual name, or else where an engine repeats it."""
    keys = matching(names, list(map(str, response)))
    own = [*reach(response, names[0]), *map(response.get, keys)]
    for value in own + reach(response, _QUERY_PATHS):
        value = value[0] if isinstance(value, list) and value else value
        if not isinstance(value, dict | list) and (text := _text(value)):
            return _SYNTAX.sub("", text).strip() or None
    return None


def _error(value: Record) -> str | None:
    """What the engine says went wrong."""
    bodies = list(filter(None, reach(value, _ERRORS)))
    if not bodies and not ("message" in value and value.keys() <= _ERROR_BODY and len(value) > 1):
        return None
    fields = _flat({"message": bodies or value})
    said = [fields[name] for name in matching(["reason", "msg", "message"], list(fields))]
    texts = (t for some in said or fields.values() for t in ([some] if type(some) is str else some))
    message = " ".join("; ".join(dict.fromkeys(texts)).split())[:400]
    return f'the engine answered with an error, "{message}"'


def _flat(result: Any) -> Record:
    """Texts under dotted names. A field that comes more than once has a list of them."""
    flat: Record = {}

    def add(name: str, value: Any, depth: int) -> None:
        if isinstance(value, dict):
            for key, inner in value.items() if depth < _DEEPEST else ():
                add(f"{name}.{key}" if name else str(key), inner, depth + 1)
        elif isinstance(value, list | tuple):
            for inner in value if depth < _DEEPEST else ():
                add(name, inner, depth + 1)
        elif text := _text(value):
            if name not in flat:
                flat[name] = text
            elif isinstance(flat[name], list):
                flat[name].append(text)
            else:
                flat[name] = [flat[name], text]

    add("" if isinstance(result, dict) else "snippet", result, 0)
    return flat


def _text(value: Any) -> str:
    is_missing = not isinstance(value, str) and str(value) in ("nan", "<NA>")
    return "" if is_missing else (nested.as_text(value) or "").strip()


def _column(records: list[Record], name: str) -> pl.Series:
    values = [record.get(name) for record in records]
    if list not in map(type, values):
        return pl.Series(name, values, pl.String)
    return pl.Series(name, [[v] if type(v) is str else v for v in values], pl.List(pl.String))
