"""`model.json` as text, which people open and edit."""

import json
from typing import Any, TypeVar

import msgspec

from dask_seqclust.errors import InputError

FORMAT = "dask-seqclust session model"
VERSION = 2  # version 1 lacks the fields that have defaults

Parsed = TypeVar("Parsed", bound=msgspec.Struct)


def parse_model(stored: bytes, kind: type[Parsed]) -> Parsed:
    """The file, if it is a whole model that this release can read."""
    other_file = "give the model.json that `sessions cluster` wrote"
    try:
        document = json.loads(stored)  # unlike msgspec, it takes every UTF that editors save
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise InputError(f"not a session model; {other_file}")
        if isinstance(version := document.get("version"), int) and version > VERSION:
            raise InputError(
                f"the model's format is version {version}, newer than the {VERSION} "
                "that this release reads; upgrade dask-seqclust"
            )
        return msgspec.convert(document, kind)
    except UnicodeDecodeError:
        raise InputError(f"not UTF-8 text; {other_file}") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"not JSON at {place} ({error.msg}); mend it, or {other_file}") from None
    except msgspec.ValidationError as error:
        raise InputError(f"{error}; undo the edit, or cluster again") from None


def dump_model(model: msgspec.Struct) -> str:
    """JSON with a line for each field and each cluster, so that the names are easy to find."""

    def line(value: Any) -> str:
        return msgspec.json.encode(value).decode()

    def spaced(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    fields = {
        field.encode_name: getattr(model, field.name) for field in msgspec.structs.fields(model)
    }
    clusters = ",\n    ".join(map(spaced, msgspec.to_builtins(fields.pop("clusters"))))
    texts = {
        "format": line(FORMAT),
        "version": line(VERSION),
        "clusters": f"[\n    {clusters}\n  ]",
    }
    texts |= {name: line(value) for name, value in fields.items()}
    return "{\n" + ",\n".join(f'  "{name}": {text}' for name, text in texts.items()) + "\n}\n"
