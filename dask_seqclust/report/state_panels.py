"""Draws one cluster's states on one pair of axes."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.ticker import PercentFormatter

from dask_seqclust.report.page import INK, PALETTE
from dask_seqclust.report.paper import FONT_POINTS, as_typed
from dask_seqclust.sessions.collection import MISSING_STATE
from dask_seqclust.sessions.describe.states import (
    MOST_TYPICAL,
    OTHER_STATES,
    StateDescription,
    StateProfile,
)
from dask_seqclust.sessions.wording import percent

# The first eight stay apart for the colour-blind. Black would swamp the plots.
_COLOURS = (
    *PALETTE[:-1],
    *("#332288", "#882255", "#999933", "#88ddcc", "#8c510a"),
    *map(to_hex, colormaps["tab20b"](np.arange(20) * 7 % 20)),
)
_GREYS = {MISSING_STATE: "#d9dee4", OTHER_STATES: "#7d8fa3"}
_LABEL_LENGTH, _AXIS_LETTERS = 18, 48
_MOST_NUMBERED_STATES, _MOST_DRAWN_STEPS = 10, 3_000


def state_colours(described: StateDescription) -> dict[str, str]:
    """The colour of each state, in every plot of a result."""
    return {state: _GREYS.get(state, _COLOURS[at]) for at, state in enumerate(described.states)}


def draw_distribution(panel: Axes, described: StateDescription, profile: StateProfile) -> None:
    tops, edges = profile.distribution.cumsum(axis=1).T, np.arange(len(described.periods) + 1)
    # Each layer reaches down to 0 and the next covers it, which leaves no seam between them.
    for top, colour in reversed([*zip(tops, state_colours(described).values(), strict=True)]):
        crowded = tops.size > _MOST_DRAWN_STEPS
        panel.stairs(top, edges, fill=True, color=colour, linewidth=0, rasterized=crowded)
    panel.set_ylim(0, 1)
    panel.set_yticks([0, 0.25, 0.5, 0.75, 1])
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    _period_axis(panel, described.periods)


def draw_index(panel: Axes, described: StateDescription, profile: StateProfile) -> None:
    rows = [profile.sample[row].tolist() for row in range(len(profile.sample))]
    _strips(panel, described, rows, 0, 1)
    panel.set_ylim(1, 0)
    panel.set_yticks([0, 0.25, 0.5, 0.75, 1])
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    _period_axis(panel, described.periods)


def draw_representatives(panel: Axes, described: StateDescription, profile: StateProfile) -> None:
    place = {state: at for at, state in enumerate(described.states)}
    for at, (states, _) in enumerate(profile.representatives):
        row = [place.get(state, len(place) - 1) for state in states]
        _strips(panel, described, [row], at - 0.38, at + 0.38)
    coverages = [percent(coverage, 0) for _, coverage in profile.representatives]
    panel.set_yticks(range(len(coverages)), coverages)
    most = max(len(one.representatives) for one in (*described.clusters, described.overall))
    panel.set_ylim(min(most, MOST_TYPICAL) - 0.4, -0.5)
    panel.set_ylabel("coverage")
    _without_left_edge(panel)
    _period_axis(panel, described.periods)


def draw_mean_times(panel: Axes, described: StateDescription, profile: StateProfile) -> None:
    places, colours = range(len(described.states)), list(state_colours(described).values())
    bars = panel.barh(places, profile.mean_time, color=colours)
    panel.bar_label(bars, fmt="%.1f", padding=2, fontsize=FONT_POINTS - 1, color=INK)
    panel.set_yticks(places, _state_labels(described))
    longest = max(one.mean_time.max() for one in (*described.clusters, described.overall))
    panel.set(xlim=(0, 1.15 * longest), ylim=(len(places) - 0.4, -0.6))
    panel.set_xlabel(f"mean time, in {described.unit}s")
    _without_left_edge(panel)


def draw_transitions(panel: Axes, described: StateDescription, profile: StateProfile) -> None:
    """Staying is far likelier than any move, so only the moves are shaded."""
    rates, places = profile.transitions, np.arange(len(described.states))
    moves = np.ma.masked_array(rates, np.eye(len(places), dtype=bool))
    darkest = moves.filled(0).max() or 1
    shades = colormaps["Blues"].with_extremes(bad="#e9edf1")
    panel.pcolormesh(places, places, moves, cmap=shades, vmin=0, vmax=1.2 * darkest)
    if len(places) <= _MOST_NUMBERED_STATES:
        size = min(FONT_POINTS - 1, 62 / len(places))
        for row, column in np.argwhere(rates > 0):
            dark = row != column and rates[row, column] > 0.7 * darkest
            text, ink = _rate_text(rates[row, column]), "white" if dark else INK
            panel.text(column, row, text, ha="center", va="center", fontsize=size, color=ink)
    labels, size = _state_labels(described), min(FONT_POINTS, 180 / len(places))
    panel.set_yticks(places, labels, fontsize=size)
    slant = 45 if len(places) <= _MOST_NUMBERED_STATES else 90
    panel.set_xticks(
        places,
        labels,
        fontsize=size,
        rotation=slant,
        va="center",
        ha="right",
        rotation_mode="anchor",
    )
    panel.set(ylim=(len(places) - 0.5, -0.5), xlabel="to", ylabel="from")
    panel.spines[:].set_visible(False)
    panel.tick_params(length=0)


def _rate_text(rate: float) -> str:
    return "1" if rate == 1 else f"{np.clip(rate, 0.001, 0.999):.3f}"[1:]


def _state_labels(described: StateDescription) -> list[str]:
    return [as_typed(state, _LABEL_LENGTH) for state in described.states]


def _without_left_edge(panel: Axes) -> None:
    panel.spines["left"].set_visible(False)
    panel.tick_params("y", length=0)


def _strips(
    panel: Axes, described: StateDescription, rows: Sequence[list[int]], top: float, bottom: float
) -> None:
    """Sequences as one image, which stays small however often they change state."""
    colours = to_rgba_array([*state_colours(described).values(), "white"])
    cells = np.full((max(len(rows), 1), len(described.periods)), -1)
    for at, row in enumerate(rows):
        cells[at, : len(row)] = row
    extent = 0, len(described.periods), bottom, top
    panel.imshow(colours[cells], aspect="auto", interpolation="nearest", extent=extent)


def _period_axis(panel: Axes, periods: Sequence[str]) -> None:
    """As many of the input's labels as fit, at a step that goes evenly into years of months."""
    labels = [as_typed(period, _LABEL_LENGTH) for period in periods]
    least = len(labels) * (max(map(len, labels)) + 2) / _AXIS_LETTERS
    if len(labels) % 12:
        steps = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
    else:
        steps = (step for step in range(1, 12 * len(labels)) if not (12 % step and step % 12))
    step = next(step for step in steps if step >= least)
    panel.set_xticks(np.arange(0, len(labels), step) + 0.5, labels[::step])
    panel.set_xlim(0, len(labels))
