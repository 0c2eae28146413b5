"""Plots of how the clusters were chosen, each a function from a result to a Matplotlib figure."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dask_seqclust.errors import InputError
from dask_seqclust.report.page import GREY, INK, PALETTE
from dask_seqclust.report.paper import FONT_POINTS, panel_grid
from dask_seqclust.sessions.cluster.hierarchy.tree import Dendrogram
from dask_seqclust.sessions.results.findings import Findings
from dask_seqclust.sessions.wording import percent

Elbow = list[tuple[float, float]]
_MARKERS = "os^vD"  # they tell the lines apart in black and white
_MOST_LABELLED_CLUSTERS = 40


def tree_plot(result: Findings) -> Figure:
    """The top of the tree, with the cut and the clusters that it makes."""
    if (tree := result.tree) is None:
        raise InputError('the result has no tree; cluster with method="ward" or "average"')
    clusters, branches = np.array(tree.clusters), len(tree.clusters)
    k = int(clusters.max()) + 1
    figure, [panel] = panel_grid(1, 1, 3.8)
    # The clusters take turns in two colours, as those of the states mean something else.
    turns = np.cumsum(np.diff(clusters, prepend=clusters[0]) != 0) % 2
    within = [(INK, PALETTE[0])[turns[seam]] for seam in tree.seams[: branches - k]]
    colours = [*within, *["#7d8fa3"] * (k - 1)]
    panel.add_collection(LineCollection(_elbows(tree), colors=colours, linewidths=1))
    if k > 1:
        cut = np.mean([0, *tree.heights][branches - k : branches - k + 2])
        panel.axvline(float(cut), color=PALETTE[5], linewidth=1, linestyle="--")
    shares, named = np.bincount(clusters, tree.shares), range(k * (k <= _MOST_LABELLED_CLUSTERS))
    panel.set_yticks(
        [np.flatnonzero(clusters == at).mean() for at in named],
        [f"Cluster {at}: {percent(shares[at], 0)}" for at in named],
        fontsize=min(FONT_POINTS - 1, FONT_POINTS * np.bincount(clusters).min() * 0.7),
    )
    for at in np.flatnonzero(turns):
        panel.axhspan(at - 0.5, at + 0.5, color="#f4f6f9", linewidth=0, zorder=0)
    panel.set(xlim=(0, 1.03 * max(tree.heights, default=0) or 1), ylim=(branches - 0.5, -0.5))
    panel.set_xlabel("height of the merge")
    panel.spines["left"].set_visible(False)
    panel.tick_params("y", length=0)
    return figure


def quality_plot(result: Findings) -> Figure:
    """Each index by k. A ring marks its best, and a line the k that was kept."""
    if (tried := result.k_range) is None:
        raise InputError("the result has no range of k; cluster with k=range(2, 11)")
    figure, [panel] = panel_grid(1, 1, 3.2)
    ks = [row.k for row in tried.rows]
    panel.axvline(tried.k, color=GREY, linewidth=1)
    for (name, title), colour, marker in zip(tried.shown.items(), PALETTE, _MARKERS, strict=False):
        values = np.array([getattr(row, name) for row in tried.rows], float)
        panel.plot(
            ks, values, color=colour, marker=marker, markersize=3.5, linewidth=1.2, label=title
        )
        if name != "r2" and not np.isnan(values).all():  # R² can only rise with k
            best = int(np.nanargmin(values) if name == "hc" else np.nanargmax(values))
            panel.plot(ks[best], values[best], "o", color=colour, markersize=10, fillstyle="none")
    panel.xaxis.set_major_locator(MaxNLocator(10, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    panel.set_xlabel("number of clusters")
    panel.grid(axis="y", color="#e9edf1")
    spacing = {"handlelength": 1.2, "handletextpad": 0.4, "columnspacing": 1}
    figure.legend(
        loc="outside upper center", ncols=5, frameon=False, fontsize=FONT_POINTS, **spacing
    )
    return figure


def _elbows(tree: Dendrogram) -> list[Elbow]:
    """For each merge, the line from one side's tip up to its height and back to the other's."""
    tips = {branch: (0.0, float(branch)) for branch in range(len(tree.clusters))}
    elbows = []
    for seam, height in zip(tree.seams, tree.heights, strict=True):
        first = max(branch for branch in tips if branch < seam)
        left, right = tips[first], tips.pop(seam)
        elbows.append([left, (height, left[1]), (height, right[1]), right])
        tips[first] = height, (left[1] + right[1]) / 2
    return elbows
