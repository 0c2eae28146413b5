"""What the kernels are asked to align, and where they put the counts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.align.group import Planes
from dask_seqclust.sessions.ragged import Codes, Indices


class Job(NamedTuple):
    """Each row's session is aligned with the first `reach[row]` sessions of the lanes."""

    codes: Codes
    offsets: Indices
    reach: Indices
    lane_codes: Codes
    lane_offsets: Indices


class Output(NamedTuple):
    planes: Planes
    width: int  # of a row in each plane
    pending: NDArray[np.bool_]  # by group of lanes, then row: what no kernel has counted yet
