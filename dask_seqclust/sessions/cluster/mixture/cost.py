"""What the mixture takes on a usual machine. The figures are fitted to real and made-up logs."""

import numpy as np

from dask_seqclust.sessions.cluster.mixture.search import SAMPLE_SESSIONS
from dask_seqclust.sessions.cluster.mixture.tasks import REFINING, SEARCHING
from dask_seqclust.sessions.ragged import Ragged

CENTRING = "Finding typical sessions"
_SECONDS_A_PAGE = {REFINING: 0.5e-6, CENTRING: 0.3e-6}
_SECONDS_A_STAGE = 0.08
_BY_PAGES, _BY_STEPS = 1.9e-3, 6e-3
_STEPS_READ = 200_000
_SERIAL_SHARE = 1 / 3  # of the search: joining the runs' groups
_JUDGING_TASKS, _JUDGED_SESSIONS, _JUDGING_IN_SEARCHES = 4, 10_000, 1.7
_BYTES_A_PAGE, _BYTES_TO_SEARCH = 100, 100_000_000


def stage_seconds(distinct: Ragged, threads: int) -> dict[str, float]:
    search = _search_seconds(distinct, SAMPLE_SESSIONS)
    search *= _SERIAL_SHARE + (1 - _SERIAL_SHARE) / threads
    stages = {name: each * len(distinct.codes) / threads for name, each in _SECONDS_A_PAGE.items()}
    return {name: _SECONDS_A_STAGE + own for name, own in ({SEARCHING: search} | stages).items()}


def judging_seconds(distinct: Ragged, threads: int) -> float:
    """For the few short searches by which the clusters are judged."""
    together = _JUDGING_IN_SEARCHES * _search_seconds(distinct, _JUDGED_SESSIONS)
    return together / min(threads, _JUDGING_TASKS)


def needed_bytes(distinct: Ragged) -> int:
    return _BYTES_TO_SEARCH + _BYTES_A_PAGE * len(distinct.codes)


def _search_seconds(distinct: Ragged, sample: int) -> float:
    """On one thread. It grows with the roots of the sample's pages and of its kinds of step."""
    codes = distinct.codes
    pages = len(codes) * min(1, sample / len(distinct))
    every = 1 + len(codes) // _STEPS_READ
    steps = np.sort(codes[:-1:every].astype(np.int64) << 32 | codes[1::every])
    return float(_BY_PAGES * pages**0.5 + _BY_STEPS * np.count_nonzero(np.diff(steps)) ** 0.5)
