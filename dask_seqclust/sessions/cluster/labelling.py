"""What every method gives a session: a cluster, and how well it fits there."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.ragged import Floats, Indices


class Labelling(NamedTuple):
    """A value for each distinct session. An outlier's label is -1."""

    labels: Indices
    distances: Floats  # to the cluster's medoid; an outlier's is to the nearest
    tied: NDArray[np.bool_]  # it fits two clusters equally well
    probabilities: Floats | None = None  # of its cluster, where the method has them
