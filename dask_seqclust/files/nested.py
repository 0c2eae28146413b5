"""Nested records as flat columns of text: `{"a": {"b": 1}}` has "1" in the column `a.b`."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import polars as pl

# Numbers stay as they were written: as floats, distinct ids can be equal.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
_DEEPEST = 6


def parse_json(text: str) -> Any:
    """The value that `text` starts with, or None if it starts with none."""
    try:
        return _DECODER.raw_decode(text)[0]
    except (ValueError, RecursionError):
        return None


def column_names(records: Iterable[Any]) -> list[str]:
    names: dict[str, None] = {}

    def walk(fields: dict[str, Any], prefix: str, depth: int) -> None:
        for key, value in fields.items():
            if depth < _DEEPEST and (inner := _fields(value)):
                walk(inner, f"{prefix}{key}.", depth + 1)
            if not isinstance(value, dict):
                names[f"{prefix}{key}"] = None

    for record in records:
        walk(_fields(record), "", 0)
    return list(names)


def text_column(records: Sequence[Any], name: str) -> pl.Series:
    texts = [
        value  # as nearly all are, which spares two calls
        if type(record) is dict and type(value := record.get(name)) is str and value.isascii()
        else as_text(_find(record, name))
        for record in records
    ]
    return pl.Series(name, texts, pl.String)


def holders(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    """The columns that are named, or that hold a named field."""
    return [c for c in columns if any(name == c or name.startswith(f"{c}.") for name in names)]


def as_text(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, str):  # JSON can hold half an emoji, which UTF-8 cannot
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime):
        return value.isoformat()
    if hasattr(value, "tolist"):
        return as_text(value.tolist())
    if isinstance(value, list | tuple | dict | bool):
        return as_text(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)


def _find(value: Any, name: str) -> Any:
    fields = value if type(value) is dict else _fields(value)
    if name in fields:
        return fields[name]
    dot = name.find(".")
    while dot >= 0:  # a key may hold dots itself
        if name[:dot] in fields:
            return _find(fields[name[:dot]], name[dot + 1 :])
        dot = name.find(".", dot + 1)
    return None


def _fields(value: Any) -> dict[str, Any]:
    """What lies inside an object, the JSON text of one, or BigQuery's list of keys and values."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        value = parse_json(value)
    if isinstance(value, dict):
        return value
    if not isinstance(value, list):
        return {}
    pairs = (pair for pair in value if isinstance(pair, dict) and "key" in pair)
    return {str(pair["key"]): _typed(pair.get("value")) for pair in pairs}


def _typed(value: Any) -> Any:
    """BigQuery gives a value one field for each type, and fills one of them."""
    if isinstance(value, dict):
        return next((inner for inner in value.values() if inner is not None), None)
    return value
