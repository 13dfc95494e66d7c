"""A self-contained HTML page of text, tables and figures. All text is escaped."""

import base64
import io
import re
from collections.abc import Callable, Iterable, Sequence
from importlib.resources import files
from numbers import Integral, Real
from typing import Any, NamedTuple

import pandas as pd

from socialddm import __version__

MOST_ROWS = 200


class Panel(NamedTuple):
    """A figure of a report."""

    title: str
    caption: str
    draw: Callable[..., object]  # as every figure, it takes `ax` by name


class Section(NamedTuple):
    """A heading and what stands under it, in this order. Blank lines part the text's paragraphs."""

    title: str
    text: str = ""
    tables: Sequence[pd.DataFrame] = ()
    panels: Sequence[Panel] = ()
    code: str = ""
    folded: bool = False  # closed until the reader opens it


def report(title: str, sections: Iterable[Section]) -> str:
    """The page, as HTML."""
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"cell": cell, "picture": _picture}
    template = environment.from_string((files(__package__) / "report.html").read_text("utf-8"))
    return template.render(title=title, sections=sections, most=MOST_ROWS, version=__version__)


def cell(value: Any) -> str:
    """A table's entry as a reader wants it: four figures, or two decimals when it is large."""
    if pd.isna(value) is True:
        return ""
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{value:.2f}" if abs(float(value)) >= 100 else f"{value:.4g}"
    return str(value)


def in_words(name: str) -> str:
    """A name as a heading: 'mean_rt' is 'Mean RT'. Symbols, such as 't0', keep their case."""
    words = re.sub(r"\brt\b", "RT", re.sub(r"[_.]", " ", name))
    return words[0].upper() + words[1:] if len(words) > 3 else words


def _picture(panel: Panel) -> str:
    from matplotlib.figure import Figure

    from socialddm.plots import style

    figure = Figure(figsize=style.SIZE, layout="constrained")
    panel.draw(ax=style.clean(figure.add_subplot()))
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=140, pil_kwargs={"compress_level": 3})
    return base64.b64encode(image.getvalue()).decode()
