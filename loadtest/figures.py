"""The look that all plots share, and their form as SVG."""

import io
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

COLOURS = {"unary": "#d55e00", "stream": "#009e73", "batch": "#0072b2"}
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "pqbatch",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
}


def new_axes(title: str, x_label: str, y_label: str) -> Any:
    axes = Figure(figsize=(6.4, 3.4), layout="constrained").subplots()
    axes.set(title=title, xlabel=x_label, ylabel=y_label)
    axes.grid()
    return axes


def logarithmic(axes: Any, y_unit: str) -> None:
    axes.set(xscale="log", yscale="log")
    for axis, unit in ((axes.xaxis, ""), (axes.yaxis, y_unit)):
        axis.set_major_locator(LogLocator(subs=(1, 3)))
        axis.set_major_formatter(EngFormatter(unit, sep=" " if unit else ""))
        axis.set_minor_formatter(NullFormatter())


def svg(axes: Any) -> str:
    """The figure's text, with no date in it. Call it under `STYLE`."""
    out = io.StringIO()
    metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    axes.figure.savefig(out, format="svg", metadata=metadata)
    return out.getvalue()[out.getvalue().index("<svg") :]
