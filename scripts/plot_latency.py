#!/usr/bin/env python3
"""Draws the two latency plots of docs/performance.md.

strikeflow-bench --backend cuda tick_sweep wire_sweep | scripts/plot_latency.py docs/images
"""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

Curves = dict[tuple[str, str], list[tuple[int, float]]]

LABELS = {
    "cpu": "CPU, one core",
    "cpu_busy": "CPU, busy polling",
    "launch": "GPU, launch",
    "resident": "GPU, resident",
    "resident_busy": "GPU, resident, busy polling",
    "bare": "bare ZeroMQ relay",
}
PERCENTILES = {"p50": "p50", "p99": "p99", "p999": "p99.9"}


def read_curves(lines: Iterable[str], sweep: str) -> Curves:
    """The points of each path and percentile, from lines such as `tick_sweep_cpu_16_p50 0.4 us`."""
    curves: Curves = defaultdict(list)
    for line in lines:
        if found := re.fullmatch(rf"{sweep}_([a-z_]+)_(\d+)_(p\d+) (\S+) us", line.strip()):
            path, size, percentile, value = found.groups()
            curves[path, percentile].append((int(size), float(value)))
    if not curves:
        sys.exit(f"plot_latency.py: the input has no figure of {sweep}")
    return curves


def draw(curves: Curves, title: str, across: str, file: Path) -> None:
    percentiles = [name for name in PERCENTILES if any(key[1] == name for key in curves)]
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    panels = figure.subplots(1, len(percentiles), sharey=True, squeeze=False)[0]
    for panel, percentile in zip(panels, percentiles, strict=True):
        for path, label in LABELS.items():
            if points := curves.get((path, percentile)):
                panel.loglog(*zip(*sorted(points), strict=True), marker=".", label=label)
        panel.set(title=PERCENTILES[percentile], xlabel=across)
        panel.grid(which="both", alpha=0.2)
        panel.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        panel.yaxis.set_minor_formatter(NullFormatter())
        panel.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    panels[0].set_ylabel("microseconds")
    panels[0].legend(fontsize="small")
    figure.suptitle(title)
    figure.savefig(file, dpi=90, metadata={"Software": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the two pictures go")
    folder: Path = parser.parse_args().folder
    lines = sys.stdin.readlines()
    draw(
        read_curves(lines, "tick_sweep"),
        "A tick: the book, and price and five Greeks of each European option",
        "options in the chain",
        folder / "tick-latency.png",
    )
    draw(
        read_curves(lines, "wire_sweep"),
        "From feed to subscriber over TCP on loopback, with 256 options in bin/",
        "records a second",
        folder / "wire-latency.png",
    )


if __name__ == "__main__":
    main()
