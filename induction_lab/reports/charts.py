"""Line charts, by Matplotlib. They hold only our own words: users' names go in the HTML around them."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lab_common.pictures.colours import INK, MUTED, RULE

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "induction_lab",  # the same data gives the same file
    "font.size": 10,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}


@contextmanager
def chart(x_label: str, y_label: str) -> Iterator[Axes]:
    """Axes in our style, whatever the user's matplotlibrc says. Call `to_svg` before leaving."""
    with matplotlib.style.context(["default", _STYLE]):
        yield Figure(figsize=(4.4, 2.9)).add_axes((0.2, 0.16, 0.77, 0.8), xlabel=x_label, ylabel=y_label)


def to_svg(axes: Axes) -> Markup:
    """The chart as an element for a page."""
    file = io.StringIO()
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    axes.figure.canvas.print_figure(file, format="svg", metadata=metadata)
    document = file.getvalue()
    return Markup(document[document.index("<svg") :])
