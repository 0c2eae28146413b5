"""Sequence index plots: a row a session, and a coloured cell a page."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from bokeh.models import BasicTicker, HoverTool
from bokeh.models.annotations.legends import Legend, LegendItem
from bokeh.plotting import figure

from dask_seqclust.report.page import chart
from dask_seqclust.report.session_looks import PLAIN, Look, commonest_pages
from dask_seqclust.sessions.describe.profiles import Profile
from dask_seqclust.sessions.wording import shorten

LEAST_WIDTH, MOST_WIDTH = 6, 24
NAME_LENGTH = 60
LEGEND_PAGES = 10


@dataclass(frozen=True)
class IndexPlot:
    """The first `width` pages of some sessions, from a cluster's medoid outwards."""

    rows: tuple[tuple[str, ...], ...]
    width: int
    looks: Mapping[str, Look]

    @classmethod
    def of(cls, profile: Profile, looks: Mapping[str, Look], most_cells: int = 1200) -> "IndexPlot":
        sample = profile.sample
        long = np.quantile([session.length for session in sample] or [0], 0.95)
        width = int(np.clip(np.ceil(long), LEAST_WIDTH, MOST_WIDTH))
        count = min(len(sample), most_cells // width)
        rows = tuple(sample[at * len(sample) // count].pages[:width] for at in range(count))
        return cls(rows, width, looks)

    @property
    def pages(self) -> list[str]:
        return commonest_pages(self.rows)

    def content(self) -> dict[str, Any]:
        """All that differs between two figures."""
        cells = [
            (row, step, shorten(page, NAME_LENGTH), *self.looks.get(page, PLAIN))
            for row, pages in enumerate(self.rows)
            for step, page in enumerate(pages, 1)
        ]
        names = ("row", "step", "page", *Look._fields)
        return {
            "data": {name: [cell[at] for cell in cells] for at, name in enumerate(names)},
            "right": self.width + 0.5,
            "bottom": max(len(self.rows), 1) - 0.5,
            "height": 55 + min(350, 20 * len(self.rows)),
        }

    def draw(self, legend: bool = False) -> figure:
        content = self.content()
        plot = chart(
            height=content["height"],
            x_range=(0.5, content["right"]),
            y_range=(content["bottom"], -0.5),
            x_axis_label="page of the session",
            y_axis_type=None,
        )
        cells: Any = plot.rect(
            "step", "row", 1, 1, fill_color="colour", line_color="white", source=content["data"]
        )
        # Marks, as Bokeh's hatching makes a canvas for every cell and takes seconds to draw.
        marks: Any = plot.scatter(
            "step", "row", size=4, marker="mark", color="ink", source=cells.data_source
        )
        plot.xaxis.ticker = BasicTicker(min_interval=1, desired_num_ticks=12)
        plot.grid.visible = False
        plot.add_tools(HoverTool(renderers=[cells], tooltips=[("page", "@page")]))
        if legend:
            names = [shorten(page, NAME_LENGTH) for page in self.pages if page in self.looks]
            cell_of = content["data"]["page"].index
            items = [
                LegendItem(label={"value": name}, renderers=[cells, marks], index=cell_of(name))
                for name in names[:LEGEND_PAGES]
            ]
            plot.add_layout(Legend(items=items, border_line_color=None), "right")
        return plot
