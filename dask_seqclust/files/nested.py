"""Nested records as flat columns of text: `{"a": {"b": 1}}` has "1" in the column `a.b`."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import msgspec
import polars as pl

# Numbers stay as they were written: as floats, distinct ids can be equal.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
_QUICK = msgspec.json.Decoder(float_hook=str)
_DEEPEST = 6


def parse_json(text: str) -> Any:
    """The value that `text` starts with, or None if it starts with none."""
    try:
        return DECODER.raw_decode(text)[0]
    except (ValueError, RecursionError):
        return None


def parse_all(texts: Sequence[str | None]) -> list[Any]:
    """As `parse_json` for each text, but quick, and whole numbers may come as such."""
    values = []
    for text in texts:
        try:
            values.append(text and _QUICK.decode(text))
        except (ValueError, RecursionError):
            values.append(parse_json(text or ""))
    return values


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


def text_columns(records: Sequence[Any], names: Sequence[str]) -> list[pl.Series]:
    """The named fields. Each object on the way to them is opened once."""
    levels = {"": [record if type(record) is dict else _fields(record) for record in records]}

    def values(holder: str, name: str) -> list[Any]:
        found = [fields.get(name) for fields in levels[holder]]
        for dot in (at for at, letter in enumerate(name) if letter == "."):  # a key may hold dots
            if (inner := holder + name[: dot + 1]) not in levels:
                held = (fields.get(name[:dot]) for fields in levels[holder])
                levels[inner] = [v if type(v) is dict else _fields(v) for v in held]
            if any(levels[inner]):
                deeper = values(inner, name[dot + 1 :])
                found = [b if a is None else a for a, b in zip(found, deeper, strict=True)]
        return found

    return [_as_texts(name, values("", name)) for name in names]


def _as_texts(name: str, values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({str}, {int}, set()):  # as nearly all columns are, which spares a call a value
        with suppress(TypeError, OverflowError, UnicodeError):
            return pl.Series(name, values, pl.Int64 if int in kinds else pl.String).cast(pl.String)
    return pl.Series(name, list(map(as_text, values)), pl.String)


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
