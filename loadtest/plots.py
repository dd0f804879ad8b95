"""The report's plots, as SVG. Each function returns None if its scenarios did not run."""

from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.ticker import EngFormatter

from loadtest import units
from loadtest.figures import COLOURS, STYLE, logarithmic, new_axes, svg
from loadtest.scenarios import Section
from loadtest.steps import Result

Sections = dict[str, Section]


def _sweeps(sections: Sections, *names: str) -> dict[str, list[Result]]:
    chosen = {n: [r for r in sections[n].results if r.items] for n in names if n in sections}
    return {name: results for name, results in chosen.items() if results}


def _scheme(sweeps: dict[str, list[Result]]) -> str:
    return next(iter(sweeps.values()))[0].load.workload.scheme


def latency(sections: Sections) -> Any:
    if not (sweeps := _sweeps(sections, "unary", "batch")):
        return None
    axes = new_axes(f"Latency against load, {_scheme(sweeps)}", "decapsulations a second", "a call")
    for name, results in sweeps.items():
        rates = [result.items_per_second for result in results]
        for percent, line in ((50, "o-"), (99, ".--")):
            times = [result.calls.percentile(percent) for result in results]
            label = f"{results[0].load.workload.method} p{percent}"
            axes.plot(rates, times, line, color=COLOURS[name], label=label)
    logarithmic(axes, "s")
    axes.legend()
    return axes


def batch_fill(sections: Sections) -> Any:
    sweeps = _sweeps(sections, *COLOURS)
    if not any(result.batch_fill for results in sweeps.values() for result in results):
        return None
    axes = new_axes("Batch fill against load", "decapsulations a second", "mean batch, of 256")
    for name, results in sweeps.items():
        rates = [result.items_per_second for result in results]
        fills = [result.batch_fill for result in results]
        axes.plot(rates, fills, "o-", color=COLOURS[name], label=results[0].load.workload.method)
    logarithmic(axes, "")
    axes.legend()
    return axes


def cost(sections: Sections) -> Any:
    sweeps = _sweeps(sections, *COLOURS)
    bars = [
        (f"{result.load.workload.method}, {result.load.name}", result.cpu_per_item, COLOURS[name])
        for name, results in sweeps.items()
        for result in results
        if result.cpu_per_item
    ]
    if not bars:
        return None
    labels, seconds, colours = zip(*bars, strict=True)
    axes = new_axes("", "", "")
    title = f"The server's CPU time for one decapsulation, {_scheme(sweeps)}"
    axes.figure.suptitle(title, weight="bold")
    drawn = axes.barh(labels, seconds, color=colours)
    axes.bar_label(drawn, [units.duration(value) for value in seconds], padding=3)
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    axes.margins(x=0.15, y=0.02)
    axes.xaxis.set_major_formatter(EngFormatter("s"))
    return axes


def overload(sections: Sections) -> Any:
    results = _sweeps(sections, "overload").get("overload", [])[1:]
    if not any(sample.resident_bytes for result in results for sample in result.samples):
        return None
    axes = new_axes("Memory under overload", "seconds", "resident")
    for result, colour in zip(results, COLOURS.values(), strict=False):
        times = [sample.seconds for sample in result.samples]
        sizes = [sample.resident_bytes for sample in result.samples]
        axes.plot(times, sizes, ".-", color=colour, label=result.load.name)
    axes.set(xlim=0, ylim=(0, 1.2 * axes.get_ylim()[1]))
    axes.yaxis.set_major_formatter(EngFormatter("B"))
    axes.legend(loc="lower right")
    return axes


PLOTS: list[Callable[[Sections], Any]] = [latency, batch_fill, cost, overload]


def draw(sections: Sections) -> dict[str, str]:
    """The SVG text of each plot, by name."""
    with matplotlib.rc_context(STYLE):
        drawn = {plot.__name__: plot(sections) for plot in PLOTS}
        return {name: svg(axes) for name, axes in drawn.items() if axes is not None}
