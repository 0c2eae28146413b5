"""The plots of the session report, each a function from a result to a Bokeh figure."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from bokeh.models import (
    BasicTicker,
    ColumnDataSource,
    FixedTicker,
    HoverTool,
    LinearAxis,
    NumeralTickFormatter,
    Range1d,
)
from bokeh.models.annotations.labels import LabelSet
from bokeh.models.annotations.legends import Legend, LegendItem
from bokeh.palettes import Blues256
from bokeh.plotting import figure
from bokeh.transform import linear_cmap

from dask_seqclust.errors import InputError
from dask_seqclust.report.page import GREY, INK, PALETTE, chart
from dask_seqclust.report.session_index import IndexPlot
from dask_seqclust.report.session_looks import page_looks
from dask_seqclust.sessions.describe.timeline import PERIODS
from dask_seqclust.sessions.results.findings import Findings, SessionCluster
from dask_seqclust.sessions.wording import shorten

# More named rows than this do not fit on a screen.
MOST_ROWS = 40
_NAME_HEIGHT = 16

PlotData = dict[str, Any]


def index_plot(result: Findings, cluster: int) -> figure:
    """A cluster's sessions, a row each, from the medoid at the top to the farthest."""
    if cluster not in range(len(result.clusters)):
        raise InputError(f"no cluster {cluster!r}; the ids are 0 to {len(result.clusters) - 1}")
    return IndexPlot.of(result.profiles[cluster], page_looks(result)).draw(legend=True)


def shares_plot(result: Findings) -> figure:
    """Each cluster's share. After `assign`, a mark shows its share in the model's own run."""
    shown = _with_outliers(result)
    plot = _row_chart(shown, x_axis_label="share of compared sessions")
    data: PlotData = {
        "row": list(range(len(shown))),
        "share": [cluster.share for cluster in shown],
        "before": [cluster.share_before for cluster in shown],
    }
    bars = plot.hbar(y="row", right="share", height=0.3, color=PALETTE[0], source=data)
    _hover(plot, bars, share="@share{0.0%}")
    if result.was_assigned:
        marks = plot.rect(
            "before", "row", 3, 0.42, width_units="screen", color=PALETTE[1], source=data
        )
        _legend_above(plot, now=bars, before=marks)
    plot.xaxis.formatter = NumeralTickFormatter(format="0[.]0%")
    plot.x_range.update(start=0)
    return plot


def goal_plot(result: Findings) -> figure:
    """Each cluster's conversion with its 95% interval, beside the overall rate."""
    if result.goal is None:
        raise InputError("the result has no goal; pass goal=PAGE when you cluster or assign")
    shown = [cluster for cluster in _with_outliers(result) if cluster.size]
    rates = [cluster.goals[0] for cluster in shown]
    data: PlotData = {
        name: [getattr(rate, name) for rate in rates] for name in ("rate", "low", "high")
    }
    data["row"] = list(range(len(shown)))
    plot = _row_chart(shown, x_axis_label="sessions that reach the goal")
    overall = plot.line(
        [result.goal.overall.rate] * 2, [-0.5, len(shown)], color=INK, line_dash="dashed"
    )
    spans = plot.segment("low", "row", "high", "row", color=PALETTE[4], line_width=4, source=data)
    dots = plot.scatter("rate", "row", size=9, color=PALETTE[0], source=data)
    _hover(plot, dots, rate="@rate{0.0%}", interval="@low{0.0%} to @high{0.0%}")
    _legend_above(plot, **{"rate": dots, "95% interval": spans, "overall": overall})
    plot.xaxis.formatter = NumeralTickFormatter(format="0[.]0%")
    return plot


def timeline_plot(result: Findings) -> figure:
    """Each cluster's share of every period, as a row of bars. All rows have one scale."""
    if (timeline := result.timeline) is None:
        raise InputError("the sessions have no start times, or all start in one minute")
    shown = _with_outliers(result)
    ids = [cluster.id for cluster in shown]
    shares, totals = timeline.shares[ids], timeline.counts.sum(axis=0)
    rows, periods = np.nonzero(shares)
    length = PERIODS[timeline.period][1].total_seconds() * 1000
    starts = np.array([start.replace(tzinfo=None) for start in timeline.starts], "datetime64[ms]")
    # A period of a few sessions has wild shares: it is drawn pale, and does not set the scale.
    busy = totals >= min(30, np.median(totals))
    full = shares[:, busy].max() or 1
    heights = np.minimum(shares[rows, periods] / full, 1)
    data: PlotData = {
        "start": starts[periods],
        "middle": starts[periods].astype(np.float64) + length / 2,
        "bottom": rows + 0.3,
        "top": rows + 0.3 - 0.6 * heights,
        "alpha": np.where(busy[periods], 1, 0.35),
        "share": shares[rows, periods],
        "total": totals[periods].astype(np.int32),
    }
    label = f"start ({timeline.starts[0].tzinfo}); a full bar is {full:.0%}"
    plot = _row_chart(shown, 38, x_axis_type="datetime", x_axis_label=label)
    plot.hspan(y=np.arange(len(shown)) + 0.3, color=GREY, line_width=0.5)
    bars = plot.vbar(
        "middle", 0.85 * length, "top", "bottom", color=PALETTE[0], alpha="alpha", source=data
    )
    hover = _hover(plot, bars, start="@start{%F %H:%M}", share="@share{0.0%} of @total{0,0}")
    hover.formatters = {"@start": "datetime"}
    plot.x_range.update(range_padding=0.02)
    return plot


def distances_plot(result: Findings) -> figure:
    """The distances between the clusters' medoids. Darker is more alike."""
    shown = result.clusters[:MOST_ROWS]
    matrix = result.medoid_distances[:MOST_ROWS, :MOST_ROWS]
    rows, columns = np.indices(matrix.shape, np.int32).reshape(2, -1)
    values, farthest = matrix.ravel(), max(float(matrix.max()), 1)
    data: PlotData = {"row": rows, "column": columns, "distance": values}
    sides = -0.5, len(shown) - 0.5
    plot = chart(height=70 + 28 * len(shown), x_range=sides, y_range=sides[::-1])
    plot.axis.axis_label = "cluster"
    shade = linear_cmap("distance", Blues256[32::8], 0, farthest)
    cells = plot.rect("column", "row", 1, 1, fill_color=shade, line_color="white", source=data)
    if len(shown) <= 10:
        data["text"] = [f"{value:.2f}" if farthest == 1 else f"{value:.0f}" for value in values]
        data["ink"] = np.where(values < 0.45 * farthest, "white", INK).tolist()
        plot.text(
            "column", "row", text_color="ink", text_font_size="12px", anchor="center", source=data
        )
    plot.axis.ticker = FixedTicker(ticks=list(range(len(shown))))
    plot.grid.visible = False
    _hover(plot, cells, clusters="@row and @column", distance="@distance{0.00}")
    return plot


def choice_plot(result: Findings) -> figure:
    """The score of each k tried, with the chosen one ringed, and the figures behind it."""
    if not (result.choice and result.choice.tried):
        raise InputError('no k was tried; this plot needs k="auto" and two distinct sessions')
    tried = list(map(asdict, result.choice.tried))
    data: PlotData = {name: [row[name] for row in tried] for name in tried[0]}
    known = [name for name in data if name not in ("k", "score") and None not in data[name]]
    plot = chart(height=280, x_axis_label="number of clusters")
    lines = {"score": plot.line("k", "score", color=PALETTE[0], line_width=2, source=data)}
    dots = plot.scatter("k", "score", size=7, color=PALETTE[0], source=data)
    best = [row for row in tried if row["k"] == result.choice.k]
    ring = plot.scatter(
        [row["k"] for row in best],
        [row["score"] for row in best],
        size=17,
        color=INK,
        fill_color=None,
    )
    for name in known[:1]:  # on the score's scale
        lines[name] = plot.line("k", name, color=PALETTE[1], line_dash="dashed", source=data)
    plot.y_range.update(renderers=list(lines.values()))
    for name in known[1:2]:
        title = name.replace("_", " ")
        plot.extra_y_ranges = {name: Range1d(start=0, end=1.05 * max(data[name]) or 1)}
        lines[title] = plot.line(
            "k", name, color=GREY, line_width=2, y_range_name=name, source=data
        )
        axis = LinearAxis(y_range_name=name, axis_label=title, axis_line_color=GREY)
        axis.update(minor_tick_line_color=None, axis_label_text_font_style="normal")
        plot.add_layout(axis, "right")
    _hover(plot, dots, k="@k", **{name: f"@{name}{{0.000}}" for name in ("score", *known)})
    _legend_above(plot, **lines, chosen=ring)
    plot.xaxis.ticker = BasicTicker(min_interval=1, desired_num_ticks=10)
    return plot


def _with_outliers(result: Findings) -> list[SessionCluster]:
    return [*result.clusters[:MOST_ROWS], *[result.outliers] * bool(result.outliers.size)]


def _row_chart(clusters: Sequence[SessionCluster], marks: int = 16, **options: Any) -> figure:
    """A row for each cluster, from the top. Its name stands above it, and so takes no width."""
    row_height = marks + _NAME_HEIGHT + 10
    top = -(marks / 2 + _NAME_HEIGHT) / row_height
    plot = chart(
        height=90 + row_height * len(clusters),
        y_range=(len(clusters) - 0.6, top),
        y_axis_type=None,
        min_border_left=16,
        min_border_right=16,
        **options,
    )
    names: PlotData = {
        "row": np.arange(len(clusters)) + top + 0.04,
        "name": [f"{c.id} · " * (c.id >= 0) + shorten(c.name, 50) for c in clusters],
    }
    style: Any = {"text_font_size": "12px", "text_color": INK, "text_baseline": "top"}
    style |= {"background_fill_color": "white", "background_fill_alpha": 0.8}
    source = ColumnDataSource(names)
    plot.add_layout(LabelSet(x=0, x_units="screen", y="row", text="name", source=source, **style))
    return plot


def _hover(plot: figure, renderer: Any, **fields: str) -> HoverTool:
    tool = HoverTool(renderers=[renderer], tooltips=list(fields.items()))
    plot.add_tools(tool)
    return tool


def _legend_above(plot: figure, **renderers: Any) -> None:
    items = [LegendItem(label=name, renderers=[drawn]) for name, drawn in renderers.items()]
    legend = Legend(items=items, orientation="horizontal", border_line_color=None)
    legend.update(padding=0, spacing=8, margin=4, label_text_font_size="12px", label_text_color=INK)
    plot.add_layout(legend, "above")
