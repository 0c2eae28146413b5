"""Writes `scores.csv`, `summary.json` and a page with the methods side by side."""

import json
from itertools import chain, islice
from math import inf, isnan
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from bokeh.models import BasicTicker, ColumnDataSource, DataRange1d, HoverTool
from bokeh.models.annotations.legends import Legend
from bokeh.plotting import figure
from bokeh.transform import dodge, jitter

from dask_seqclust.files.spreadsheet import write_csv
from dask_seqclust.report.page import GREY, INK, PALETTE, chart, write_page
from dask_seqclust.runtime import progress
from dask_seqclust.snippets.batch.outcomes import Outcome
from dask_seqclust.snippets.scores import BASELINES, CLUSTERS_READ
from dask_seqclust.snippets.standings import (
    HEADINGS,
    QUALITY,
    Evaluation,
    MethodScores,
    interval,
    table_row,
)

# A page with more queries is slow to open; `scores.csv` always has them all.
QUERIES_SHOWN = 1_000


@progress.stage("Writing the report")
def write_evaluation(evaluation: Evaluation, folder: Path) -> None:
    write_csv(evaluation.scores, folder / "scores.csv")
    summary = evaluation.summary()
    text = json.dumps(summary, indent=2, ensure_ascii=False)
    (folder / "summary.json").write_text(f"{text}\n", encoding="utf-8")

    standings = evaluation.standings
    methods = [one.method for one in standings if one.method not in BASELINES]
    outcomes = [evaluation.outcomes[method] for method in methods]
    shown = {outcomes[0][at].query: at for at in _shown(outcomes)}
    scores = evaluation.scores.filter(
        pl.col("query").is_in(list(shown.keys() - evaluation.left_out))
    )
    figures = {"ari": _ari(standings, scores), "matches": _matches(standings)}
    if timed := [one for one in standings if one.estimates["seconds"]]:
        figures["nodes"] = _cost(timed, "nodes", "nodes a query")
        figures["branches"] = _cost(timed, "branches", "branches a query")
        figures["time"] = _cost(timed, "seconds", "CPU milliseconds a query", scale=1000)
    write_page(
        folder / "report.html",
        "snippet_scores.html",
        title="Clustering methods compared",
        figures=figures,
        summary=summary,
        failures=evaluation.failures[:QUERIES_SHOWN],
        left_out=evaluation.describe_left_out(),
        rows=[[*table_row(one), interval(one.against_best)] for one in standings],
        headings=HEADINGS,
        has_costs=bool(timed),
        methods=methods,
        queries=[
            {"name": name, "methods": [_page_data(found[at]) for found in outcomes]}
            for name, at in shown.items()
        ],
    )


def _shown(outcomes: list[list[Outcome]]) -> list[int]:
    """The positions of all queries, or of those on which each method does worst."""

    def standing(outcome: Outcome) -> float:
        return -inf if outcome.error else inf if isnan(outcome.scores.ari) else outcome.scores.ari

    orders = (np.argsort(list(map(standing, found)), kind="stable").tolist() for found in outcomes)
    in_turn = dict.fromkeys(chain.from_iterable(zip(*orders, strict=True)))
    return sorted(islice(in_turn, QUERIES_SHOWN))


def _page_data(outcome: Outcome) -> dict[str, Any]:
    scores = {name: getattr(outcome.scores, name) for name in QUALITY}
    clusters = json.loads(outcome.line)["clusters"][:CLUSTERS_READ]
    return {
        **{name: None if isnan(value) else round(value, 3) for name, value in scores.items()},
        "clusters": [(cluster["label"], len(cluster["members"])) for cluster in clusters],
        "error": outcome.error,
    }


def _estimates(standings: list[MethodScores], measure: str, scale: int = 1) -> ColumnDataSource:
    """Columns `method`, `mean`, `low` and `high`. Without an interval, its ends are the mean."""
    rows = [
        {"method": one.method, **vars(found)}
        for one in standings
        if (found := one.estimates[measure])
    ]
    columns = {
        end: [scale * (row["mean"] if row[end] is None else row[end]) for row in rows]
        for end in ("mean", "low", "high")
    }
    return ColumnDataSource({"method": [row["method"] for row in rows], **columns})


def _by_method(standings: list[MethodScores], row_height: int, **options: Any) -> figure:
    names = [one.method for one in reversed(standings)]
    plot = chart(y_range=names, height=60 + row_height * len(names), **options)
    plot.ygrid.visible = False
    return plot


def _mean_tips(style: str) -> list[tuple[str, str]]:
    return [("mean", f"@mean{{{style}}}"), ("95% interval", f"@low{{{style}}} to @high{{{style}}}")]


def _ari(standings: list[MethodScores], scores: pl.DataFrame) -> figure:
    plot = _by_method(standings, 44, x_axis_label="ARI")
    each = ColumnDataSource(
        {
            column.name: column.to_list()
            for column in scores.drop_nulls("ari")["method", "query", "ari"]
        }
    )
    row = jitter("method", 0.5, range=plot.y_range)
    dots = plot.scatter("ari", row, source=each, size=6, color=PALETTE[0], alpha=0.35)
    means = _estimates(standings, "ari")
    plot.segment("low", "method", "high", "method", source=means, color=INK, line_width=2)
    marks = plot.scatter("mean", "method", source=means, marker="diamond", size=14, color=INK)
    plot.add_tools(
        HoverTool(renderers=[dots], tooltips=[("query", "@query"), ("ARI", "@ari{0.000}")]),
        HoverTool(renderers=[marks], tooltips=_mean_tips("0.000")),
    )
    return plot


def _matches(standings: list[MethodScores]) -> figure:
    plot = _by_method(standings, 44, x_range=(0, 1.02))
    plot.add_layout(Legend(orientation="horizontal", border_line_color=None), "below")
    for place, (measure, name) in enumerate([("precision",) * 2, ("recall",) * 2, ("f", "F")]):
        source = _estimates(standings, measure)
        row = dodge("method", 0.26 * (1 - place), range=plot.y_range)
        bars = plot.hbar(
            y=row, right="mean", height=0.23, source=source, color=PALETTE[place], legend_label=name
        )
        plot.segment("low", row, "high", row, source=source, color=INK)
        plot.add_tools(HoverTool(renderers=[bars], tooltips=_mean_tips("0.000")))
    return plot


def _cost(standings: list[MethodScores], measure: str, title: str, scale: int = 1) -> figure:
    plot = _by_method(standings, 28, x_axis_label=title, x_range=DataRange1d(start=0))
    source = _estimates(standings, measure, scale)
    bars = plot.hbar(y="method", right="mean", height=0.6, source=source, color=GREY)
    plot.segment("low", "method", "high", "method", source=source, color=INK)
    plot.xaxis.ticker = BasicTicker(desired_num_ticks=4)
    plot.add_tools(HoverTool(renderers=[bars], tooltips=_mean_tips("0,0.0")))
    return plot
