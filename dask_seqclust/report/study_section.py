"""What the macros of `states.html` show: the plots of a study, as SVG."""

from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup

from dask_seqclust.report import state_plots, study_plots
from dask_seqclust.report.paper import inline_svg, panel_grid
from dask_seqclust.report.state_panels import state_colours
from dask_seqclust.sessions.describe.states import StateDescription
from dask_seqclust.sessions.results.findings import Findings

_KINDS = {
    "State distribution": state_plots.DISTRIBUTION,
    "Index plot": state_plots.INDEX,
    "Representative sequences": state_plots.REPRESENTATIVES,
    "Mean time in each state": state_plots.MEAN_TIMES,
    "Transition rates": state_plots.TRANSITIONS,
}
MOST_DETAILED = 12


@dataclass(frozen=True)
class StudyView:
    """`panels` has each kind's plots by cluster. The key None is all sequences together."""

    colours: Mapping[str, str]
    panels: Mapping[str, Mapping[int | None, Markup]]
    tree: Markup | None
    quality: Markup | None


def study_view(result: Findings) -> StudyView:
    described, tree, tried = result.states, result.tree, result.k_range
    return StudyView(
        state_colours(described) if described else {},
        {title: _panels(title, described) for title in _KINDS} if described else {},
        inline_svg(study_plots.tree_plot(result), "The top of the tree") if tree else None,
        inline_svg(study_plots.quality_plot(result), "Quality by k") if tried else None,
    )


def _panels(title: str, described: StateDescription) -> dict[int | None, Markup]:
    """A figure each, so that the page can put them one under another on a phone."""
    kind, panels = _KINDS[title], {}
    most = state_plots.MOST_PANELS if kind is state_plots.DISTRIBUTION else MOST_DETAILED
    for at, profile in (*enumerate(described.clusters[:most]), (None, described.overall)):
        if profile.share:
            figure, [panel] = panel_grid(1, 1, kind.height(described))
            kind.draw(panel, described, profile)
            panels[at] = inline_svg(figure, f"{title}, {'all' if at is None else f'cluster {at}'}")
    return panels
