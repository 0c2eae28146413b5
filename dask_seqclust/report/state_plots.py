"""Plots of state sequences, each a function from a result to a Matplotlib figure.

`cluster` is an id, or "all" for the sequences together. Without it, each cluster gets a panel.
`figure.savefig("plot.svg")` writes SVG, PNG or PDF.
"""

import textwrap
from collections.abc import Callable
from typing import Literal, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from dask_seqclust.errors import InputError
from dask_seqclust.report import state_panels
from dask_seqclust.report.page import INK
from dask_seqclust.report.paper import FONT_POINTS, as_typed, panel_grid
from dask_seqclust.sessions.describe.states import StateDescription, StateProfile
from dask_seqclust.sessions.results.findings import Findings
from dask_seqclust.sessions.wording import percent

ClusterChoice = int | Literal["all"] | None
MOST_PANELS = 24
_TITLE_INCHES, _LEGEND_ROW_INCHES, _LETTERS_A_PANEL = 0.5, 0.22, 46


class PanelKind(NamedTuple):
    draw: Callable[[Axes, StateDescription, StateProfile], None]
    inches: float  # the height, and what each state adds to it
    inches_a_state: float = 0  # a panel that grows so names its states, and needs no legend

    def height(self, described: StateDescription) -> float:
        return self.inches + self.inches_a_state * len(described.states)


DISTRIBUTION = PanelKind(state_panels.draw_distribution, 2.1)
INDEX = PanelKind(state_panels.draw_index, 2.4)
REPRESENTATIVES = PanelKind(state_panels.draw_representatives, 1.4)
MEAN_TIMES = PanelKind(state_panels.draw_mean_times, 0.6, 0.19)
TRANSITIONS = PanelKind(state_panels.draw_transitions, 2.2, 0.1)


def distribution_plot(result: Findings, cluster: ClusterChoice = None) -> Figure:
    """The share in each state, period by period."""
    return _plot(DISTRIBUTION, result, cluster)


def index_plot(result: Findings, cluster: ClusterChoice = None) -> Figure:
    """Sequences as rows as thick as their weights, sorted by their states from the start."""
    return _plot(INDEX, result, cluster)


def representative_plot(result: Findings, cluster: ClusterChoice = None) -> Figure:
    """The sequences with the most others near them, and the share that each covers."""
    return _plot(REPRESENTATIVES, result, cluster)


def mean_time_plot(result: Findings, cluster: ClusterChoice = None) -> Figure:
    """The mean time spent in each state."""
    return _plot(MEAN_TIMES, result, cluster)


def transition_plot(result: Findings, cluster: ClusterChoice = None) -> Figure:
    """Of the periods in one state, the share that each state follows."""
    return _plot(TRANSITIONS, result, cluster)


def _plot(kind: PanelKind, result: Findings, cluster: ClusterChoice) -> Figure:
    if (described := result.states) is None:
        raise InputError(
            "the result is of sessions, not of state sequences; read a table with a column a "
            "period or a row a spell, or use dask_seqclust.report.session_plots"
        )
    shown = _titled_profiles(result, described, cluster)
    columns = min(len(shown), 2 if len(shown) <= 6 else 3)
    colours = {} if kind.inches_a_state else state_panels.state_colours(described)
    labels = [as_typed(state, 40) for state in colours]
    across = max(1, columns * _LETTERS_A_PANEL // (max(map(len, labels), default=0) + 6))
    lines = -(-len(labels) // across)
    legend = _LEGEND_ROW_INCHES * lines
    figure, panels = panel_grid(len(shown), columns, kind.height(described) + _TITLE_INCHES, legend)
    for panel, (title, profile) in zip(panels, shown, strict=True):
        kind.draw(panel, described, profile)
        panel.set_title(title, loc="left", fontsize=FONT_POINTS, color=INK)
    if colours:
        figure.legend(
            [Patch(color=colour) for colour in colours.values()],
            labels,
            loc="outside lower center",
            ncols=-(-len(labels) // lines),
            frameon=False,
            fontsize=FONT_POINTS,
            handlelength=1,
            columnspacing=1.5,
        )
    return figure


def _titled_profiles(
    result: Findings, described: StateDescription, cluster: ClusterChoice
) -> list[tuple[str, StateProfile]]:
    if cluster == "all":
        return [(f"All sequences (n = {described.overall.size:,})", described.overall)]
    ids = range(len(described.clusters))
    if cluster is None and len(ids) > MOST_PANELS:
        raise InputError(f"{len(ids):,} clusters are too many for one figure; pass cluster=ID")
    if cluster is not None and cluster not in ids:
        raise InputError(f'no cluster {cluster!r}; choose from 0 to {ids[-1]}, or "all"')

    weighted = " weighted" * described.weighted

    def titled(at: int) -> tuple[str, StateProfile]:
        profile, name = described.clusters[at], as_typed(result.clusters[at].name, 200)
        heading = f"Cluster {at} (n = {profile.size:,}; {percent(profile.share, 0)}{weighted})"
        return "\n".join(
            [heading, *textwrap.wrap(name, 38, max_lines=3, placeholder=" …")]
        ), profile

    return [titled(at) for at in ids if cluster in (None, at)]
