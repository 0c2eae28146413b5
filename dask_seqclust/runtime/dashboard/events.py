"""The earlier way to feed the dashboard. Use `progress.plot`, `tabulate` and `matrix`."""

from typing import Any

from dask_seqclust.runtime.stages import MatrixMap, current_job


def publish(kind: str, **fields: Any) -> None:
    if not (job := current_job.get()):
        return
    if kind == "matrix":
        job.matrix = MatrixMap(fields["edges"])
    elif kind == "block" and job.matrix:
        job.matrix.mark(fields["row"], fields["column"])
    elif kind == "round":
        job.curves.setdefault("Loss", []).append(float(fields["loss"]))
    elif kind == "queries" and fields["scores"]:
        job.tables["Mean ARI so far"] = {name: float(ari) for name, ari in fields["scores"].items()}
