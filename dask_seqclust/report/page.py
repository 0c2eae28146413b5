"""The shell of every report: one HTML file that opens offline, with its Bokeh figures inside."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from bokeh.document import Document
from bokeh.model import Model
from bokeh.plotting import figure
from bokeh.resources import Resources
from jinja2.bccache import Bucket
from markupsafe import Markup

from dask_seqclust import __version__
from dask_seqclust.runtime.fingerprint import source_digest

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#000000")
GREY = "#aab2bb"
INK = "#1d2733"


def write_page(
    path: Path, template: str, *, title: str, figures: Mapping[str, Model], **context: Any
) -> None:
    """Fill `template`, which extends `page.html` and places each figure by `figure(name)`."""
    page = _templates().get_template(template)
    text = page.render(
        title=title,
        version=__version__,
        bokeh=Resources(mode="inline", components=["bokeh"], log_level="warn").js_raw,
        figures=[embedded(model, f"figure-{name}") for name, model in figures.items()],
        **context,
    )
    path.write_text(text, encoding="utf-8", errors="replace")


def embedded(model: Model, target: str | None = None) -> dict[str, Any]:
    """As Bokeh's `json_item`, which takes twice as long, since it also looks for mistakes."""
    document = Document(title="")
    document.add_root(model)
    return {"target_id": target, "root_id": model.id, "doc": document.to_json(deferred=False)}


def chart(**options: Any) -> figure:
    """A Bokeh figure in the reports' style: as wide as its place, without a toolbar."""
    defaults = {"sizing_mode": "stretch_width", "height": 300, "toolbar_location": None}
    plot = figure(**{**defaults, "tools": "", "outline_line_color": None, **options})
    plot.grid.grid_line_color = "#e9edf1"
    plot.axis.axis_line_color = plot.axis.major_tick_line_color = GREY
    plot.axis.minor_tick_line_color = None
    plot.axis.major_label_text_color = plot.axis.axis_label_text_color = INK
    plot.axis.major_label_text_font_size = "12px"
    plot.axis.axis_label_text_font_style = "normal"
    return plot


def literal(text: str) -> str:
    """Users' text for a title, an axis or a legend, where Bokeh would read `$$x$$` as TeX."""
    return re.sub(r"(?<=\$)(?=\$)|(?<=\\)(?=[\[(])", "\N{ZERO WIDTH SPACE}", text)


def _breakable(text: str) -> Markup:
    """A page's name, which a narrow screen may wrap between its words."""
    return Markup("<wbr>").join(re.split(r"(?<=\w)(?=[/?&#])|(?<=\w_)(?=\w)", text))


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """In a temporary folder that is the user's alone. To compile them takes a tenth of a second."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    with suppress(OSError, RuntimeError):  # there is no such folder
        # Jinja watches a template's text, but not the options above.
        pattern = f"seqclust-{source_digest(write_page)}-%s.cache"
        templates.bytecode_cache = _CompiledTemplates(pattern=pattern)
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    templates.filters["thousands"] = "{:,.0f}".format
    templates.filters["breakable"] = _breakable
    templates.filters["percent"] = "{:.1%}".format
    return templates
