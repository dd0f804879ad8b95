"""Plots `pqbatch bench --format csv` from standard input, as SVG on standard output.

Given several runs, it plots the best at each size.
"""

import csv
import sys
from collections import defaultdict

import matplotlib

from loadtest import figures


def main() -> None:
    rows = [row for row in csv.DictReader(sys.stdin) if row["stage"] == "total"]
    if not rows:
        sys.exit("there are no measurements; give it the output of `pqbatch bench --format csv`")
    lines: dict[str, dict[int, float]] = defaultdict(dict)
    for row in rows:
        points, size, cycles = lines[row["isa"]], int(row["batch_size"]), float(row["cycles"])
        points[size] = min(cycles, points.get(size, cycles))
    peer_cycles = [float(row["peer_cycles"]) for row in rows if row["peer"]]
    with matplotlib.rc_context(figures.STYLE):
        title = f"Cost against batch size, {rows[0]['scheme']}"
        axes = figures.new_axes(title, "ciphertexts in the batch", "cycles a ciphertext")
        for (isa, points), colour in zip(lines.items(), figures.COLOURS.values(), strict=False):
            axes.plot(*zip(*sorted(points.items()), strict=True), ".-", color=colour, label=isa)
        if peer_cycles:
            axes.axhline(min(peer_cycles), color="grey", linestyle="--", label=rows[0]["peer"])
        figures.logarithmic(axes, "")
        axes.legend(loc="lower left")
        sys.stdout.write(figures.svg(axes))


if __name__ == "__main__":
    main()
