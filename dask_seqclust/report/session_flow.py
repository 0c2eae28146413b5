"""Lays out the flow of a cluster's sessions over pages, step by step, for an SVG."""

from collections.abc import Sequence
from typing import NamedTuple

from dask_seqclust.sessions.describe.flow import STEPS, FlowStep
from dask_seqclust.sessions.describe.names import page_labels

WIDTH, NODE_WIDTH = 1000, 10
_FULL_HEIGHT, _TOP, _GAP, _LABEL_HEIGHT = 130, 22, 5, 16


class FlowBox(NamedTuple):
    x: float
    y: float
    height: float
    page: str | None
    label: str
    share: float


class Ribbon(NamedTuple):
    path: str
    height: float
    page: str | None  # that it comes from


class FlowPicture(NamedTuple):
    columns: list[float]
    boxes: list[FlowBox]
    ribbons: list[Ribbon]
    height: float


def lay_out_flow(flow: Sequence[FlowStep]) -> FlowPicture:
    labels = page_labels({node.page for step in flow for node in step.nodes if node.page})
    columns = [at * WIDTH / STEPS for at in range(len(flow))]
    boxes: list[FlowBox] = []
    ribbons: list[Ribbon] = []
    before: list[FlowBox] = []
    bottom = 0.0
    for x, step in zip(columns, flow, strict=True):
        here, y = [], float(_TOP)
        for page, share in step.nodes:
            height, label = share * _FULL_HEIGHT, labels[page] if page else "other pages"
            here.append(FlowBox(x, y, height, page, label, share))
            y += max(height, _LABEL_HEIGHT) + _GAP
        leaving, arriving = [box.y for box in before], [box.y for box in here]
        for source, target, share in step.links:
            height, left = share * _FULL_HEIGHT, before[source].x + NODE_WIDTH
            start, end, middle = (
                leaving[source] + height / 2,
                arriving[target] + height / 2,
                (left + x) / 2,
            )
            path = (
                f"M{left:g},{start:.1f}C{middle:g},{start:.1f} {middle:g},{end:.1f} {x:g},{end:.1f}"
            )
            ribbons.append(Ribbon(path, height, before[source].page))
            leaving[source] += height
            arriving[target] += height
        boxes += here
        before, bottom = here, max(bottom, y)
    return FlowPicture(columns, boxes, ribbons, bottom)
