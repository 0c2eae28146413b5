"""Starts the cluster that a config names, or joins its scheduler."""

import inspect
import pkgutil
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from distributed import Client, Security
from distributed.comm.addressing import get_address_host_port

from dask_seqclust.errors import InputError, JobError
from dask_seqclust.files.locations import cause, install_advice, redacted
from dask_seqclust.runtime.launch.config import EXISTING, LOCAL, AdaptiveSize, ClusterConfig
from dask_seqclust.runtime.launch.local import local_cluster
from dask_seqclust.runtime.launch.signals import deadline, keeping_ctrl_c

SSH = "distributed.SSHCluster"
# By the start of the class's name: the extra, and a module that only the extra brings.
EXTRAS = {
    SSH: ("ssh", "asyncssh"),
    "dask_jobqueue": ("slurm", "dask_jobqueue"),
    "dask_gateway": ("gateway", "dask_gateway"),
    "dask_kubernetes": ("kubernetes", "dask_kubernetes"),
    "dask_cloudprovider.aws": ("aws", "aiobotocore"),
    "coiled": ("coiled", "coiled"),
}
_CONNECT_SECONDS = 10
# A closed GatewayCluster prints a traceback if it is collected before the program ends.
_started: list[object] = []


def open_client(config: ClusterConfig, stack: ExitStack) -> Client:
    """Connect. `stack` closes the client, and the cluster if it was started here."""
    factory, options = cluster_class(config), cluster_arguments(config)
    if config.cluster_class == EXISTING:
        client = _join(config, options)
    else:
        try:
            client = _start(config, factory, options, stack)
        except JobError:
            raise
        except Exception as error:  # each back end has errors of its own
            reason = error.__cause__ or error  # Dask wraps what a scheduler or worker raised
            kind = InputError if isinstance(reason, TypeError | ValueError | KeyError) else JobError
            raise kind(f"{config.source}: the cluster did not start: {cause(reason)}") from error
    stack.enter_context(client)
    return client


def _start(
    config: ClusterConfig, factory: Callable[..., Any], options: dict[str, Any], stack: ExitStack
) -> Client:
    local = config.cluster_class == LOCAL
    cluster: Any
    if local:
        cluster = stack.enter_context(local_cluster(**options))
    else:
        # Some classes wait without end for a scheduler whose machine has failed.
        late = JobError(
            f"{config.source}: no scheduler came within {config.start_timeout:g} s; "
            "look at the back end's logs, or raise --worker-timeout"
        )
        with deadline(config.start_timeout, late):
            cluster = stack.enter_context(closing(factory(**options)))
        _started.append(cluster)
    if isinstance(config.workers, AdaptiveSize):
        cluster.adapt(minimum=config.least_workers, maximum=config.most_workers)
    elif config.workers and not local:
        cluster.scale(config.workers)
    client: Client = cluster.get_client()
    return client


def _join(config: ClusterConfig, options: dict[str, Any]) -> Client:
    address, file = options.get("address"), options.get("scheduler_file")
    if file and not Path(file).is_file():  # Dask would wait for it without end
        raise InputError(f"{config.source}: {file} does not exist; start the scheduler first")
    try:
        if not file:
            get_address_host_port(address or "")
    except (TypeError, ValueError, NotImplementedError):
        raise InputError(
            f"{config.source}: names no scheduler; give an address such as tcp://host:8786"
        ) from None
    try:
        return Client(**{"timeout": min(config.worker_timeout, _CONNECT_SECONDS)} | options)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{config.source}: {cause(error)}; see cluster_configs/scheduler-tls.yaml"
        ) from error
    except Exception as error:
        raise JobError(
            f"no Dask scheduler answers at {redacted(address or file)} "
            f"({cause(error.__cause__ or error)}); check the address, and any certificates"
        ) from error


@keeping_ctrl_c()
def cluster_class(config: ClusterConfig) -> Callable[..., Any]:
    name = config.cluster_class
    extra, module = next((EXTRAS[key] for key in EXTRAS if name.startswith(key)), (None, None))
    try:
        if module:
            pkgutil.resolve_name(module)
    except ImportError:
        advice = install_advice(str(extra))
        raise InputError(f"{config.source}: {name} needs {module}; {advice}") from None
    try:
        found: Callable[..., Any] = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f'{config.source}: cannot import "{name}": {cause(error)}') from None
    # A file that could name any function could run any command.
    if name not in (SSH, EXISTING) and not (inspect.isclass(found) and hasattr(found, "scale")):
        raise InputError(f'{config.source}: "{name}" is no Dask cluster class')
    return found


def cluster_arguments(config: ClusterConfig) -> dict[str, Any]:
    """The config's options, over defaults that are safer than the class's own."""
    name, options = config.cluster_class, dict(config.options or {})
    if isinstance(options.get("security"), dict):
        try:
            options["security"] = Security(**options["security"])
            options["security"].get_connection_args("client")
        except (OSError, TypeError, ValueError) as error:
            raise InputError(
                f"{config.source}: security: {cause(error)}; check its keys and the files they name"
            ) from None
    if name == SSH or name.startswith("dask_jobqueue"):
        private = {"dashboard_address": "127.0.0.1:8787"}
        options["scheduler_options"] = private | (options.get("scheduler_options") or {})
    if name == LOCAL and config.workers:
        options["n_workers"] = config.least_workers
    if name == SSH and config.workers:
        raise InputError(f"{config.source}: hosts sets the size of an SSH cluster; remove workers")
    return options
