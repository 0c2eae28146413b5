"""The layout of `model.json`, which people open and edit."""

import json
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from dask_seqclust.errors import InputError

FORMAT = "dask-seqclust session model"
VERSION = 1

Count = Annotated[int, Meta(ge=0, lt=2**53)]


class StoredCluster(Struct):
    id: Count
    name: Annotated[str, Meta(pattern=r"\S")]
    size: Count
    medoid: Annotated[tuple[str, ...], Meta(min_length=1)]


class ModelFile(Struct, kw_only=True):
    format: str = FORMAT
    version: Count = VERSION
    clusters: Annotated[list[StoredCluster], Meta(min_length=1)]
    tie_order: tuple[int, ...]
    outliers: Count
    loss: Annotated[float, Meta(ge=0)]
    search: str
    measure: dict[str, Any]
    keep_single_page: bool
    rules: dict[str, Any]
    next_pages: dict[str, Any]

    def __post_init__(self) -> None:
        self.clusters.sort(key=lambda cluster: cluster.id)
        ids = [cluster.id for cluster in self.clusters]
        if not ids == sorted(self.tie_order) == list(range(len(ids))):
            raise ValueError(f"the ids and tie_order must each hold 0 to {len(ids) - 1} once")


def parse_model(stored: bytes) -> ModelFile:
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
        return msgspec.convert(document, ModelFile)
    except UnicodeDecodeError:
        raise InputError(f"not UTF-8 text; {other_file}") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"not JSON at {place} ({error.msg}); mend it, or {other_file}") from None
    except msgspec.ValidationError as error:
        raise InputError(f"{error}; undo the edit, or cluster again") from None


def dump_model(file: ModelFile) -> str:
    """JSON with a line for each field and each cluster, so that the names are easy to find."""

    def line(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=msgspec.to_builtins)

    texts = {name: line(value) for name, value in msgspec.structs.asdict(file).items()}
    texts["clusters"] = "[\n    " + ",\n    ".join(map(line, file.clusters)) + "\n  ]"
    return "{\n" + ",\n".join(f'  "{name}": {text}' for name, text in texts.items()) + "\n}\n"
