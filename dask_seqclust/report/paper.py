"""Matplotlib figures in the project's style, and their form inside a report."""

import io
import re
import warnings

from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from dask_seqclust.report.page import GREY, INK
from dask_seqclust.sessions.wording import shorten

# A panel this wide is at about its own size on a phone, and two fit across a page.
PANEL_INCHES = 3.6
FONT_POINTS = 9
_DOTS_AN_INCH = 200


def panel_grid(
    count: int, columns: int, height: float, extra: float = 0
) -> tuple[Figure, list[Axes]]:
    """`height` is each row's in inches, and `extra` is for a legend."""
    columns = min(columns, count)
    rows = -(-count // columns)
    size = columns * PANEL_INCHES, rows * height + extra
    figure = Figure(size, _DOTS_AN_INCH, layout=ConstrainedLayoutEngine(hspace=0.05, wspace=0.04))
    panels = [figure.add_subplot(rows, columns, at + 1) for at in range(count)]
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.spines[:].set_color(GREY)
        panel.tick_params(color=GREY, labelcolor=INK, labelsize=FONT_POINTS, length=3)
        for axis in (panel.xaxis, panel.yaxis):
            axis.label.set(color=INK, fontsize=FONT_POINTS)
    return figure, panels


def as_typed(text: str, most: int) -> str:
    """Users' text on one line, and not as the formula that Matplotlib sees between dollars."""
    return shorten(text, most).replace("$", r"\$")


def inline_svg(figure: Figure, label: str) -> Markup:
    """An element for a page, whose text stays text. `label` is unique there, and is read aloud."""
    written = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": label}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw them
        figure.savefig(written, format="svg")
    opening = re.search(r'<svg [^>]*(viewBox="[^"]*")[^>]*>', written.getvalue())
    assert opening
    # The groups' ids would repeat in every figure, and the metadata hold the time.
    body = re.sub(
        r'(?s)<metadata>.*?</metadata>|(?<=<g) id="[^"]*"', "", written.getvalue()[opening.end() :]
    )
    head = Markup('<svg class="paper" role="img" aria-label="{}" ').format(label)
    return head + Markup(f"{opening[1]}>{body}")
