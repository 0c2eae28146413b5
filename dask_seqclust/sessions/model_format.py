"""The layout of `model.json`, which people open and edit."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

from dask_seqclust.errors import InputError

FORMAT = "dask-seqclust session model"
VERSION = 1

_Fields = Mapping[str, tuple[str, Callable[[Any], object]]]


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _is_list_of(kind: type) -> Callable[[Any], bool]:
    return lambda value: type(value) is list and set(map(type, value)) == {kind}


_COUNT = ("a whole number, 0 or more", lambda value: type(value) is int and 0 <= value < 2**53)
_NUMBER = ("a number", _is_number)
_TEXT = ("text in quotes", lambda value: type(value) is str and value.strip())
_OBJECT = ("an object in braces", lambda value: type(value) is dict)
_DOCUMENT: _Fields = {
    "clusters": ("a list of clusters", _is_list_of(dict)),
    "tie_order": ("a list of cluster ids", _is_list_of(int)),
    "outliers": _COUNT,
    "loss": _NUMBER,
    "search": _TEXT,
    "measure": _OBJECT,
    "keep_single_page": ("true or false", lambda value: type(value) is bool),
    "rules": _OBJECT,
    "next_pages": _OBJECT,
}
_CLUSTER: _Fields = {
    "id": _COUNT,
    "name": _TEXT,
    "size": _COUNT,
    "medoid": ("a list of pages in quotes", _is_list_of(str)),
}
_MEASURE: _Fields = {
    "name": _TEXT,
    "match": _NUMBER,
    "mismatch": _NUMBER,
    "gap": _NUMBER,
    "border": _TEXT,
}


def check_document(document: Any) -> dict[str, Any]:
    """The parsed file, if it is a whole model that this release can read."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("not a session model; give the model.json that `sessions cluster` wrote")
    _check(document, {"version": _COUNT}, "")
    if document["version"] > VERSION:
        raise InputError(
            f"the model's format is version {document['version']}, newer than the {VERSION} "
            "that this release reads; upgrade dask-seqclust"
        )
    _check(document, _DOCUMENT, "")
    _check(document["measure"], _MEASURE, "measure.")
    for at, cluster in enumerate(document["clusters"]):
        _check(cluster, _CLUSTER, f"clusters[{at}].")
    ids = sorted(cluster["id"] for cluster in document["clusters"])
    if not ids == sorted(document["tie_order"]) == list(range(len(ids))):
        raise InputError(
            f"the clusters' ids and tie_order must each hold 0 to {len(ids) - 1} once; "
            "undo the edit, and change only names"
        )
    return {**document, "measure": {name: document["measure"][name] for name in _MEASURE}}


def dump_document(document: Mapping[str, Any]) -> str:
    """JSON with a line for each field and each cluster, so that the names are easy to find."""

    def line(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    texts = {name: line(value) for name, value in document.items()}
    texts["clusters"] = "[\n    " + ",\n    ".join(map(line, document["clusters"])) + "\n  ]"
    return "{\n" + ",\n".join(f'  "{name}": {text}' for name, text in texts.items()) + "\n}\n"


def _check(found: Mapping[str, Any], fields: _Fields, where: str) -> None:
    for name, (expected, holds) in fields.items():
        if not holds(found.get(name)):
            raise InputError(f"{where}{name} must be {expected}; mend it, or cluster again")
