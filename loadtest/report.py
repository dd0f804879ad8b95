"""One HTML file that needs no other."""

import base64
import datetime
import os
import platform
import re
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from loadtest import units
from loadtest.scenarios import Section
from loadtest.steps import Result

UTILISATION = 0.7
SIZING_RATES = (10_000, 100_000, 1_000_000)
SIZING_SCENARIOS = ("unary", "stream", "batch", "schemes", "keygen", "many_keys")

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c1c1c; max-width: 76em; margin: 2em auto;
       padding: 0 1em; }
h2 { margin: 1.6em 0 .3em; }
p { margin: .4em 0; }
.note { color: #5c5c5c; }
.good, .bad { padding: .6em 1em; margin: 1em 0; border-left: 4px solid; }
.good { border-color: #009e73; background: #edf8f4; }
.bad { border-color: #c00; background: #fdeeee; }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(30em, 100%), 1fr));
         gap: 1em; margin-top: 1.5em; }
.plots img { width: 100%; max-width: 48em; }
.table { overflow-x: auto; }
table { border-collapse: collapse; margin: .6em 0; font-variant-numeric: tabular-nums; }
th, td { padding: .25em .8em; text-align: right; border-bottom: 1px solid #e4e4e4; }
th { vertical-align: bottom; }
td { white-space: nowrap; }
th:first-child, td:first-child { text-align: left; padding-left: 0; }
dl { display: grid; grid-template-columns: max-content auto; gap: .15em 1.5em; }
dt { color: #5c5c5c; }
dd { margin: 0; }
"""


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"

    body = "".join(row("td", cells) for cells in rows)
    return f'<div class="table"><table>{row("th", header)}{body}</table></div>'


def _machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} CPUs"


def summary(sections: Sequence[Section], counts_compared: bool) -> str:
    results = [result for section in sections for result in section.results]
    calls = sum(result.counts.total() for result in results)
    checked = sum(result.checker.counts.get("OK", 0) for result in results)
    wrong = sum(result.checker.wrong for result in results)
    text = f"{calls:,} calls; {checked:,} answers checked, {wrong:,} wrong."
    if counts_compared and not any(section.faults for section in sections):
        text += " The server's counts of calls and items equal the senders' in every step."
    return text


def _verdict(sections: Sequence[Section], counts_compared: bool) -> str:
    faults = [f"<li>{escape(f'{s.name}, {fault}')}</li>" for s in sections for fault in s.faults]
    text = escape(summary(sections, counts_compared))
    if faults:
        return f'<div class="bad">{text}<ul>{"".join(faults)}</ul></div>'
    return f'<div class="good">{text}</div>'


def _sizing(sections: Sequence[Section]) -> str:
    cheapest: dict[str, float] = {}
    for section in (section for section in sections if section.name in SIZING_SCENARIOS):
        for result in section.results:
            name = f"{result.load.workload.method}, {result.load.workload.scheme}"
            name += f", {result.load.name}" if section.name == "many_keys" else ""
            if cost := result.cpu_per_item:
                cheapest[name] = min(cost, cheapest.get(name, cost))
    if not cheapest:
        return ""
    header = ["Call", "CPU an item", "Items a core-second"]
    header += [f"Cores for {rate:,}/s" for rate in SIZING_RATES]
    rows = (
        [name, units.duration(cost), units.count(1 / cost)]
        + [units.count(rate * cost / UTILISATION) for rate in SIZING_RATES]
        for name, cost in cheapest.items()
    )
    return (
        "<h2>Capacity</h2><p>All of the server's CPU time over the items done, in each call's "
        f"cheapest step. Cores are rate × CPU an item ÷ {UTILISATION}, and leave out the proxy.</p>"
        + _table(header, rows)
    )


def _row(result: Result) -> list[str]:
    refused = result.counts["RESOURCE_EXHAUSTED"]
    cpu_seconds = result.metrics.sum("process_cpu_seconds_total")
    return [
        result.load.name,
        units.count(result.items_per_second),
        *(units.duration(result.calls.percentile(percent)) for percent in (50, 99)),
        units.count(result.batch_fill),
        units.duration(result.cpu_per_item),
        f"{cpu_seconds / result.calls.seconds:.2f}" if cpu_seconds else units.NONE,
        units.count(result.counts["OK"]),
        units.count(refused),
        units.count(result.counts.total() - result.counts["OK"] - refused),
        units.count(result.checker.counts.get("OK", 0)),
    ]


def _section(section: Section) -> str:
    header = ["Step", "Items/s", "p50", "p99", "Batch fill", "CPU an item", "Server cores"]
    header += ["Calls OK", "Refused", "Failed", "Checked"]
    schemes = dict.fromkeys(result.load.workload.scheme for result in section.results)
    setting = "; ".join(filter(None, [section.build, ", ".join(schemes)]))
    figures = "".join(f"<dt>{escape(k)}</dt><dd>{escape(v)}</dd>" for k, v in section.figures)
    return (
        f"<h2>{section.name}</h2><p>{escape(section.about)}</p>"
        f'<p class="note">{escape(setting)}</p>'
        + _table(header, map(_row, section.results))
        + (f"<dl>{figures}</dl>" if figures else "")
    )


def _image(name: str, svg: str) -> str:
    data = base64.b64encode(svg.encode()).decode()
    return f'<img alt="Plot: {name.replace("_", " ")}" src="data:image/svg+xml;base64,{data}">'


def render(
    sections: Sequence[Section], plots: dict[str, str], command: str, server: str | None
) -> str:
    """`server` is the address that the user named, if any."""
    now = datetime.datetime.now(datetime.UTC)
    where = f"against {server}" if server else "which the server shared with it, over loopback"
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>pqbatch load test</title><style>{STYLE}</style></head><body>
<h1>pqbatch load test</h1>
<p class="note">{now:%Y-%m-%d %H:%M} UTC. <code>{escape(command)}</code><br>
ghz ran on {escape(_machine())}, {escape(where)}.</p>
{_verdict(sections, counts_compared=server is None)}
{_sizing(sections)}
<div class="plots">{"".join(_image(name, svg) for name, svg in plots.items())}</div>
{"".join(map(_section, sections))}
</body></html>
"""
