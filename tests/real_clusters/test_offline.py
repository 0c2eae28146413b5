"""Every shipped file against its library's signatures and schemas. No cluster is started."""

import inspect
from importlib.resources import files

import jsonschema
import pytest
import yaml
from dask_jobqueue.core import Job
from dask_jobqueue.slurm import SLURMJob
from distributed import Nanny, Scheduler, Worker
from distributed.cli import dask_scheduler, dask_worker

from dask_seqclust.runtime.launch.backends import cluster_class
from tests.jobs import CONFIGS, read_shipped


def parameters(*factories):
    """Named parameters only, base classes' included: **kwargs would let any typo pass."""
    callables = [base for each in factories for base in getattr(each, "__mro__", [each])[:4]]
    return {
        name
        for each in callables
        for name, parameter in inspect.signature(
            each.__init__ if inspect.isclass(each) else each
        ).parameters.items()
        if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }


@pytest.mark.parametrize("name", sorted(path.name for path in CONFIGS.glob("*.yaml")))
def test_options_are_parameters_of_the_class(name):
    config = read_shipped(name)
    factory = cluster_class(config)
    passed_on = {"slurm.yaml": [Job, SLURMJob], "local.yaml": [Nanny], "ssh.yaml": [Scheduler]}
    assert config.options.keys() <= parameters(factory, *passed_on.get(name, []))
    assert config.options.get("scheduler_options", {}).keys() <= parameters(Scheduler)
    assert config.options.get("worker_options", {}).keys() <= parameters(Nanny, Worker) | {
        "n_workers"
    }
    if config.workers:
        inspect.signature(factory.scale).bind(None, 1)
        inspect.signature(factory.adapt).bind(None, minimum=1, maximum=2)
        inspect.signature(factory.get_client).bind(None)


def strict(schema):
    """Kubernetes drops unknown fields in silence; here they fail."""
    if isinstance(schema, dict):
        schema = {key: strict(value) for key, value in schema.items()}
        if schema.get("type") == "object" and "properties" in schema:
            schema.setdefault("additionalProperties", False)
    return schema


def test_the_kubernetes_manifest_fits_the_operators_schema():
    manifest = read_shipped("kubernetes.yaml").options["custom_cluster_spec"]
    crds = files("dask_kubernetes") / "operator/deployment/helm/dask-kubernetes-operator/crds"
    definition = yaml.safe_load((crds / "daskcluster.yaml").read_text())["spec"]
    [version] = definition["versions"]
    assert manifest["apiVersion"] == f"{definition['group']}/{version['name']}"
    assert manifest["kind"] == definition["names"]["kind"]
    schema = version["schema"]["openAPIV3Schema"]["properties"]["spec"]
    jsonschema.Draft4Validator(strict(schema)).validate(manifest["spec"])
    selected = manifest["spec"]["scheduler"]["service"]["selector"]["dask.org/cluster-name"]
    assert selected == manifest["metadata"]["name"]


@pytest.mark.parametrize(
    ("role", "module"), [("scheduler", dask_scheduler), ("worker", dask_worker)]
)
def test_the_pods_run_commands_that_dask_has(role, module):
    spec = read_shipped("kubernetes.yaml").options["custom_cluster_spec"]["spec"]
    program, command, *words = spec[role]["spec"]["containers"][0]["args"]
    assert (program, command) == ("dask", module.main.name)
    known = {name for each in module.main.params for name in (*each.opts, *each.secondary_opts)}
    assert {word for word in words if word.startswith("--")} <= known


def test_the_instance_type_is_one_that_ec2_has():
    from botocore.loaders import Loader

    shapes = Loader().load_service_model("ec2", "service-2")["shapes"]
    assert read_shipped("aws.yaml").options["instance_type"] in shapes["InstanceType"]["enum"]
