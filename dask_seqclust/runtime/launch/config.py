"""Reads a cluster file: a Dask cluster class, its options, and a fixed or adaptive size."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

import yaml
from dask.utils import parse_timedelta

from dask_seqclust.errors import InputError
from dask_seqclust.files.locations import cause

VERSION = 1
LOCAL, EXISTING = "distributed.LocalCluster", "distributed.Client"
_KEYS = ("version", "class", "options", "workers", "wait_for", "timeout")
_VARIABLE = re.compile(r"\$(\$?)\{(\w+)\}")


@dataclass(frozen=True)
class ClusterConfig:
    """`workers` is a number, the bounds of an adaptive size, or None to leave the size alone."""

    source: str
    cluster_class: str
    options: dict[str, Any] = field(default_factory=dict, repr=False)  # may hold secrets
    workers: int | tuple[int, int] | None = None
    wait_for: int = 1
    timeout: float = 60

    @property
    def most_workers(self) -> int | None:
        return self.workers[1] if isinstance(self.workers, tuple) else self.workers

    @property
    def least_workers(self) -> int | None:
        return self.workers[0] if isinstance(self.workers, tuple) else self.workers


def read_config(path: str | Path) -> ClusterConfig:
    try:
        return _interpret(str(path), yaml.safe_load(Path(path).expanduser().read_bytes()))
    except OSError as error:
        raise InputError(f"{path}: {cause(error)}; give --cluster a YAML file") from None
    except yaml.MarkedYAMLError as error:  # its own text quotes the line, which may be a secret
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: not valid YAML; save it as UTF-8 text") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def _interpret(source: str, content: object) -> ClusterConfig:
    if not isinstance(content, dict) or not isinstance(content.get("class"), str):
        raise ValueError(f"names no cluster class; add a line such as `class: {LOCAL}`")
    if str(content.get("version", VERSION)) != str(VERSION):
        raise ValueError(f"has format version {content['version']}; this release reads {VERSION}")
    if unknown := [key for key in content if key not in _KEYS]:
        raise ValueError(
            f'unknown key "{unknown[0]}"; use {", ".join(_KEYS)}, '
            "and put the arguments of the class under options"
        )
    settings = _expanded(content, {"RUN_ID": uuid4().hex[:8], **os.environ})
    options = settings.get("options") or {}
    if not isinstance(options, dict):
        raise ValueError("options must map the arguments of the class to their values")
    config = ClusterConfig(
        source,
        settings["class"].removeprefix("dask.").replace(":", "."),
        options,
        _size(settings.get("workers")),
        _count(settings.get("wait_for", ClusterConfig.wait_for), "wait_for"),
        seconds(settings.get("timeout", ClusterConfig.timeout)),
    )
    if config.workers and config.cluster_class == EXISTING:
        raise ValueError("a running scheduler cannot be resized from here; remove workers")
    if (assured := config.least_workers) and config.wait_for > assured:
        raise ValueError(f"wait_for is above the {assured} workers that will start; lower it")
    return config


def seconds(duration: object) -> float:
    try:
        length = float(parse_timedelta(str(duration).strip() or "?"))
    except (ValueError, KeyError, IndexError):
        length = 0
    if not length > 0:
        raise InputError(f'timeout "{duration}" is no length of time; write it as 90s or 10m')
    return length


def _size(workers: object) -> int | tuple[int, int] | None:
    if not isinstance(workers, dict):
        return None if workers is None else _count(workers, "workers")
    if not {"maximum"} <= workers.keys() <= {"minimum", "maximum"}:
        raise ValueError("write an adaptive size as `workers: {minimum: 1, maximum: 20}`")
    # One worker stays while the job runs, even at a minimum of 0: it is checked and sized up.
    least = _count(workers.get("minimum") or 1, "minimum")
    most = _count(workers["maximum"], "maximum")
    if least > most:
        raise ValueError("the minimum of workers is above their maximum")
    return least, most


def _count(value: object, key: str) -> int:
    if not str(value).isdecimal() or int(str(value)) < 1:
        raise ValueError(f'{key} must be a whole number above 0, not "{value}"')
    return int(str(value))


def _expanded(value: Any, variables: dict[str, str]) -> Any:
    """Fill in `${NAME}` from the environment, where secrets belong, and a leading `~/`."""
    if isinstance(value, dict):
        return {key: _expanded(item, variables) for key, item in value.items()}
    if isinstance(value, list):
        return [_expanded(item, variables) for item in value]
    if not isinstance(value, str):
        return value
    text = _VARIABLE.sub(lambda match: _variable(match, variables), value)
    return str(Path(text).expanduser()) if text.startswith("~/") else text


def _variable(match: re.Match[str], variables: dict[str, str]) -> str:
    escaped, name = match.groups()
    if escaped:
        return match[0][1:]
    if not variables.get(name):  # an empty value could mean "open to all" to a back end
        raise ValueError(f"the environment variable {name} is not set; set it or edit the file")
    return variables[name]
