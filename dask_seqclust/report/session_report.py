"""`report.html` for a session result."""

import base64
import gzip
from pathlib import Path
from typing import TYPE_CHECKING

from dask_seqclust.report import session_plots as plots
from dask_seqclust.report.page import INK, embedded, write_page
from dask_seqclust.report.session_flow import lay_out_flow
from dask_seqclust.report.session_index import IndexPlot
from dask_seqclust.report.session_looks import LOOKS, MARKS, PLAIN, Look, page_looks
from dask_seqclust.sessions import wording
from dask_seqclust.sessions.answers import SessionClusters
from dask_seqclust.sessions.describe.timeline import local_starts
from dask_seqclust.sessions.results import sentences
from dask_seqclust.sessions.results.terminal import reading_lines

if TYPE_CHECKING:
    from dask_seqclust.report.study_section import StudyView

# With these limits, the size of the report does not depend on that of the input.
MOST_LISTED = 200
MOST_CARDS = 50
MOST_CHANGES = 25
MOST_INDEX_CELLS = 16_000
LISTED_SINGLE_PAGES = 12


def write_report(result: SessionClusters, path: str | Path, command: str | None = None) -> None:
    """One file that opens offline. `command` is shown as the way to repeat the run."""
    screening, study = result.placement.screening, _study(result)
    if study and study.colours:
        looks = {state: Look(colour, None, INK) for state, colour in study.colours.items()}
        styles = tuple(looks.values())
    else:
        looks, styles = page_looks(result), LOOKS
    cards = [cluster for cluster in result.clusters[:MOST_CARDS] if cluster.size]
    journeys = cards if result.unit == "session" else []
    index = {
        card.id: IndexPlot.of(card.profile, looks, MOST_INDEX_CELLS // len(cards))
        for card in journeys
    }
    wanted = {
        "shares": (plots.shares_plot, result.was_assigned and result.compared),
        "goal": (plots.goal_plot, result.goal and result.compared),
        "timeline": (plots.timeline_plot, result.timeline),
        "distances": (plots.distances_plot, len(result.clusters) > 1),
        "choice": (plots.choice_plot, not result.k_range and result.choice and result.choice.tried),
    }
    figures = {name: plot(result) for name, (plot, applies) in wanted.items() if applies}
    starts = local_starts(screening.sessions)
    single_pages = screening.single_pages()
    write_page(
        Path(path),
        "sessions.html",
        title="What has changed" if result.was_assigned else _title(result.unit),
        figures=figures,
        drawn=set(figures),
        result=result,
        listed=result.clusters[:MOST_LISTED],
        cards=cards,
        most_cards=MOST_CARDS,
        most_changes=MOST_CHANGES,
        plotted=plots.MOST_ROWS,
        index=index,
        # Bokeh is slow to build a figure, so the page gets a blank one and fills copies of it.
        index_figures={
            "blank": embedded(IndexPlot((), 1, looks).draw())["doc"],
            "contents": {at: plot.content() for at, plot in index.items()},
        },
        marks=MARKS,
        looks=[*styles, PLAIN],
        look_numbers={page: styles.index(look) for page, look in looks.items()},
        sessions=len(screening.sessions),
        set_aside=screening.set_aside,
        period=None if starts is None else (starts.min(), starts.max()),
        single_pages=single_pages.head(LISTED_SINGLE_PAGES).rows(),
        single_page_count=len(single_pages),
        reading=reading_lines(result),
        command=command,
        words=wording,
        say=sentences,
        unit=result.unit,
        flows={card.id: lay_out_flow(card.profile.flow) for card in journeys},
        study=study,
        # For the reader who renames clusters in the page.
        packed_model=base64.b64encode(
            gzip.compress(result.model.text.encode(), 4, mtime=0)
        ).decode(),
    )


def _title(unit: str) -> str:
    return "How visitors move" if unit == "session" else f"A typology of {unit}s"


def _study(result: SessionClusters) -> "StudyView | None":
    if not (result.states or result.tree or result.k_range):
        return None
    from dask_seqclust.report.study_section import study_view  # Matplotlib is slow to import

    return study_view(result)
