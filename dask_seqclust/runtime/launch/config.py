"""Reads a cluster file: a Dask cluster class, its options, and a fixed or adaptive size."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal
from uuid import uuid4

import msgspec
import yaml
from dask.utils import parse_timedelta

from dask_seqclust.errors import InputError
from dask_seqclust.files.locations import cause

LOCAL, EXISTING = "distributed.LocalCluster", "distributed.Client"
_VARIABLE = re.compile(r"\$(\$?)\{(\w+)\}")
_WorkerCount = Annotated[int, msgspec.Meta(ge=1)]


class AdaptiveSize(msgspec.Struct, forbid_unknown_fields=True):
    maximum: _WorkerCount
    minimum: Annotated[int, msgspec.Meta(ge=0)] = 1

    def __post_init__(self) -> None:
        if self.minimum > self.maximum:
            raise ValueError("the minimum of workers is above their maximum")


class ClusterConfig(msgspec.Struct, forbid_unknown_fields=True):
    """Without `workers`, the size is left alone. `source` names the config in messages."""

    source: str
    cluster_class: str = msgspec.field(name="class")
    options: dict[str, Any] | None = None
    workers: _WorkerCount | AdaptiveSize | None = None
    wait_for: _WorkerCount = 1
    timeout: float | None = None
    version: Literal[1] = 1

    def __post_init__(self) -> None:
        self.cluster_class = self.cluster_class.removeprefix("dask.").replace(":", ".")
        if self.workers and self.cluster_class == EXISTING:
            raise ValueError("a running scheduler cannot be resized from here; remove workers")
        if (assured := self.least_workers) and self.wait_for > assured:
            raise ValueError(f"wait_for is above the {assured} workers that will start; lower it")

    def __repr__(self) -> str:
        return f"ClusterConfig({self.source!r})"  # options may hold secrets

    @property
    def worker_timeout(self) -> float:
        return self.timeout or 60

    @property
    def start_timeout(self) -> float:
        """A cloud takes minutes to bring up a scheduler."""
        return self.timeout or 900

    @property
    def most_workers(self) -> int | None:
        return self.workers.maximum if isinstance(self.workers, AdaptiveSize) else self.workers

    @property
    def least_workers(self) -> int | None:
        """One worker stays while the job runs, even at a minimum of 0: it is checked and sized."""
        size = self.workers
        return max(1, size.minimum) if isinstance(size, AdaptiveSize) else size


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
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}; see Cluster files in docs/clusters.md") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def _interpret(source: str, content: object) -> ClusterConfig:
    if not isinstance(content, dict) or "class" not in content:
        raise ValueError(f"names no cluster class; add a line such as `class: {LOCAL}`")
    settings = _expanded(content, {"RUN_ID": uuid4().hex[:8], **os.environ}) | {"source": source}
    if "timeout" in settings:
        settings["timeout"] = seconds(settings["timeout"])
    # Not strict, since a number that came from the environment is text.
    return msgspec.convert(settings, ClusterConfig, strict=False)


def seconds(duration: object) -> float:
    try:
        length = float(parse_timedelta(str(duration).strip() or "?"))
    except (ValueError, KeyError, IndexError):
        length = 0
    if not length > 0:
        raise InputError(f'timeout "{duration}" is no length of time; write it as 90s or 10m')
    return length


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
