"""Sequence index plots: a row a session, and a coloured cell a page."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.models import FixedTicker, HoverTool
from bokeh.models.annotations.legends import Legend, LegendItem
from bokeh.plotting import figure

from dask_seqclust.report.page import chart
from dask_seqclust.report.session_looks import PLAIN, commonest_pages, page_looks
from dask_seqclust.sessions.profiles import Example
from dask_seqclust.sessions.results import Cluster, SessionClusters
from dask_seqclust.sessions.wording import runs, shorten

# These keep a report small however many clusters there are, and however long their sessions.
ROWS_IN_ALL = 1500
LEAST_ROWS = 12
MOST_WIDTH = 24
NAME_LENGTH = 60
LEGEND_PAGES = 10


class IndexPlots:
    """A result's index plots, which share their looks and their width."""

    def __init__(self, result: SessionClusters) -> None:
        self.looks = page_looks(result.clusters)
        self.rows = max(LEAST_ROWS, ROWS_IN_ALL // len(result.clusters))
        lengths = [[session.length for session in c.profile.sample] for c in result.clusters]
        long = max((np.quantile(sample, 0.9) for sample in lengths if sample), default=0)
        self.width = int(np.clip(np.ceil(long), 4, MOST_WIDTH))

    def sample(self, cluster: Cluster) -> Sequence[Example]:
        sample = cluster.profile.sample
        count = min(len(sample), self.rows)
        return [sample[at * len(sample) // count] for at in range(count)]

    def pages(self, cluster: Cluster) -> list[str]:
        """Those that the cluster's plot shows, commonest first."""
        return commonest_pages(self.sample(cluster), self.width)

    def content(self, cluster: Cluster) -> dict[str, Any]:
        """All that differs between two plots, as arguments for `draw`."""
        sample, cells = self.sample(cluster), []
        for row, session in enumerate(sample):
            left, middle = 0.5, round((row + 0.5) / len(sample), 4)
            for page, times in runs(session.pages[: self.width]):
                look = self.looks.get(page, PLAIN)
                cells.append((middle, left, left + times, shorten(page, NAME_LENGTH), *look))
                left += times
        names = ("row", "left", "right", "page", *PLAIN._fields)
        data = {name: [cell[at] for cell in cells] for at, name in enumerate(names)}
        return {
            "data": data,
            "rows": max(len(sample), 1),
            "height": 55 + min(350, 20 * len(sample)),
        }

    def draw(self, data: dict[str, Any], rows: int, height: int) -> figure:
        plot = chart(
            height=height,
            x_range=(0.5, self.width + 0.5),
            y_range=(1, 0),
            x_axis_label="page of the session",
            y_axis_type=None,
        )
        plot.hbar(
            "row",
            1 / rows,
            "right",
            "left",
            fill_color="colour",
            line_color="white",
            line_width=0.5,
            hatch_pattern="hatch",
            hatch_color="ink",
            hatch_scale=7,
            hatch_weight=0.7,
            source=data,
        )
        plot.xaxis.ticker = FixedTicker(ticks=list(range(1, self.width + 1, 1 + self.width // 16)))
        plot.grid.visible = False
        plot.add_tools(HoverTool(tooltips=[("page", "@page")]))
        return plot

    def with_legend(self, cluster: Cluster) -> figure:
        content = self.content(cluster)
        plot, cells = self.draw(**content), content["data"]["page"]
        names = [shorten(page, NAME_LENGTH) for page in self.pages(cluster) if page in self.looks]
        items = [
            LegendItem(label={"value": name}, renderers=plot.renderers, index=cells.index(name))
            for name in names[:LEGEND_PAGES]
        ]
        plot.add_layout(Legend(items=items, border_line_color=None), "right")
        return plot
