"""The task that measures a fit's quality, for any method."""

from dask.delayed import Delayed

from dask_seqclust.runtime.tasks import TaskGroup
from dask_seqclust.sessions.methods.interface import Fit, Request
from dask_seqclust.sessions.quality.figures import Regroup, measure_quality, regroup_by_medoids
from dask_seqclust.sessions.ragged import Floats


def quality_task(
    request: Request,
    fit: Fit,
    regroup: Regroup = regroup_by_medoids,
    stabilities: Floats | None = None,
) -> Delayed:
    """`regroup` clusters the resampled and the shuffled sessions, as the method would."""
    sessions = request.sessions
    clustered = sessions.distinct, request.weights, fit.labelling.labels, fit.medoid_rows
    how = request.measure, request.seed, regroup, stabilities
    seen = sessions.weights, sessions.periods is not None
    return TaskGroup("measure-quality").call(measure_quality, *clustered, *how, *seen)
