"""`report.html` for a session result."""

from pathlib import Path

from bokeh.embed import json_item

from dask_seqclust.report import session_plots as plots
from dask_seqclust.report.page import write_page
from dask_seqclust.report.session_index import IndexPlots
from dask_seqclust.report.session_looks import LOOKS, PLAIN
from dask_seqclust.sessions import wording
from dask_seqclust.sessions.placement import known_column
from dask_seqclust.sessions.results import SessionClusters

# With these limits, the size of the report does not depend on that of the input.
MOST_LISTED = 500
MOST_CARDS = 100
LISTED_SINGLE_PAGES = 12


def write_report(result: SessionClusters, path: str | Path, command: str | None = None) -> None:
    """One file that opens offline. `command` is shown as the way to repeat the run."""
    screening, index = result.placement.screening, IndexPlots(result)
    cards = [cluster for cluster in result.clusters[:MOST_CARDS] if cluster.size]
    # Bokeh is slow to build a figure, so the page gets one index plot and fills copies of it.
    contents = {card.id: index.content(card) for card in cards}
    blank = json_item(index.draw(**index.content(result.clusters[-1])))
    wanted = {
        "shares": (plots.shares_plot, result.was_assigned and result.compared),
        "goal": (plots.goal_plot, result.goal and result.compared),
        "timeline": (plots.timeline_plot, result.timeline),
        "distances": (plots.distances_plot, len(result.clusters) > 1),
        "choice": (plots.choice_plot, result.choice and result.choice.tried),
    }
    figures = {name: plot(result) for name, (plot, applies) in wanted.items() if applies}
    starts = known_column(screening.sessions, "start")
    single_pages = screening.single_pages()
    write_page(
        Path(path),
        "sessions.html",
        title="How the journeys have moved" if result.was_assigned else "How visitors move",
        figures=figures,
        drawn=set(figures),
        result=result,
        listed=result.clusters[:MOST_LISTED],
        cards=cards,
        most_cards=MOST_CARDS,
        plotted=plots.MOST_ROWS,
        index=index,
        index_plots={"figure": blank, "contents": contents},
        looks=[*LOOKS, PLAIN],
        look_numbers={page: LOOKS.index(look) for page, look in index.looks.items()},
        sessions=len(screening.sessions),
        set_aside=screening.set_aside,
        period=None if starts is None else (starts.min(), starts.max()),
        single_pages=single_pages.head(LISTED_SINGLE_PAGES).rows(),
        single_page_count=len(single_pages),
        reading=[],
        command=command,
        words=wording,
    )
