"""How a cluster's sessions spread over pages, step by step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

STEPS, PAGES_A_STEP = 5, 4
_LEAST_PAGE, _LEAST_LINK = 0.03, 0.005


class FlowNode(NamedTuple):
    """The share of all the cluster's sessions that are on a page. None is any of the others."""

    page: str | None
    share: float


class FlowStep(NamedTuple):
    """`links` has a node of the step before, a node of this one, and the share that takes both."""

    nodes: tuple[FlowNode, ...]
    links: tuple[tuple[int, int, float], ...]


def trace_flow(
    distinct: Ragged, rows: Indices, weights: Floats, pages: Sequence[str]
) -> tuple[FlowStep, ...]:
    """Over the sessions `rows`. Those that have ended are in no node."""
    steps: list[FlowStep] = []
    shares, came_from, width = (
        weights / weights.sum(),
        np.zeros(len(rows), np.int64),
        PAGES_A_STEP + 1,
    )
    for step in range(STEPS):
        going = distinct.offsets[rows] + step < distinct.offsets[rows + 1]
        rows, shares, came_from = rows[going], shares[going], came_from[going]
        if shares.sum() < _LEAST_PAGE:
            break
        codes, places = np.unique(
            distinct.codes[distinct.offsets[rows] + step], return_inverse=True
        )
        on_page = np.bincount(places, shares)
        named = np.argsort(-on_page, kind="stable")[:PAGES_A_STEP]
        named = named[on_page[named] >= _LEAST_PAGE]
        node_of = np.full(len(codes), len(named))
        node_of[named] = np.arange(len(named))
        arrived = node_of[places]
        names = [*(pages[code] for code in codes[named]), None]
        nodes = map(FlowNode, names, np.bincount(arrived, shares).tolist())
        taken = enumerate(np.bincount(came_from * width + arrived, shares).tolist() if step else [])
        links = ((*divmod(link, width), share) for link, share in taken if share >= _LEAST_LINK)
        steps.append(FlowStep(tuple(nodes), tuple(links)))
        came_from = arrived
    return tuple(steps)
