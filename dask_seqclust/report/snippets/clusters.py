"""A page on which to browse each query's clusters."""

import json
from pathlib import Path
from typing import Any

from bokeh.models import ColumnDataSource, TapTool
from bokeh.plotting import figure
from bokeh.transform import dodge

from dask_seqclust.report.page import GREY, INK, PALETTE, chart, write_page
from dask_seqclust.report.snippets.cluster_files import ShownQueries, write_tables
from dask_seqclust.runtime import progress
from dask_seqclust.snippets.batch.flow import Batch
from dask_seqclust.snippets.batch.outcomes import Outcome
from dask_seqclust.snippets.batch.tally import BatchTally
from dask_seqclust.snippets.read.queries import Query


def write_clusters(batch: Batch, folder: Path) -> None:
    write_browser(write_tables(batch, folder), batch.tally, folder)


@progress.stage("Writing the report")
def write_browser(shown: ShownQueries, tally: BatchTally, folder: Path) -> None:
    write_page(
        folder / "report.html",
        "snippet_clusters.html",
        title="Search result clusters",
        figures={"clusters": _bars()},
        tally=tally,
        blue=PALETTE[0],
        grey=GREY,
        queries=[_page_data(*one) for one in shown],
    )


def _page_data(query: Query, outcome: Outcome) -> dict[str, Any]:
    line = json.loads(outcome.line)
    position = {name: at for at, name in enumerate(query.ids)}
    groups = sorted(line["clusters"], key=lambda cluster: -len(cluster["members"]))
    if line["other"]:
        groups.append({"label": "In no cluster", "members": line["other"], "other": True})
    return {
        "name": query.name,
        "error": outcome.error,
        "results": [(one.title, one.snippet, one.url) for one in query.results],
        "groups": [
            {**group, "members": [position[name] for name in group["members"]]} for group in groups
        ],
    }


def _bars() -> figure:
    """A row a cluster. The page's script fills it for the chosen query."""
    columns = ("row", "label", "size", "share", "colour")
    source = ColumnDataSource({column: [] for column in columns}, name="clusters")
    plot = chart(name="bars", x_range=(-0.03, 1.03), y_range=(1, 0), min_border=0)
    plot.axis.visible = plot.grid.visible = False
    rows = plot.hbar(
        y="row",
        left=-0.03,
        right=1.03,
        height=1,
        source=source,
        line_color=None,
        fill_color=PALETTE[0],
        fill_alpha=0,
        nonselection_fill_alpha=0,
        selection_fill_alpha=0.12,
    )
    always: dict[str, Any] = {"source": source, "nonselection_alpha": 1}
    below = dodge("row", 0.26)
    plot.hbar(y=below, right="share", height=0.2, color="colour", **always)
    text: dict[str, Any] = {
        "y": "row",
        "y_offset": 3,
        "text_font_size": "14px",
        "text_color": INK,
        **always,
    }
    plot.text(x=0, text="label", **text)
    plot.text(x=1, text="size", text_align="right", **text)
    plot.add_tools(TapTool(renderers=[rows], mode="replace"))
    return plot
