#!/usr/bin/env python3
"""Prints the results of compare_peers.py as Markdown tables, and can draw them as a chart."""

import argparse
import statistics

from benchmark_runs import Row, refuse
from peer_results import (OURS, by_case, case_table, distinct, having, read_results, shares_of, summary_table,
                          title_of)

OUR_COLOUR = "#d55e00"
PEER_COLOURS = ["#9aa5b1", "#cc79a7", "#009e73", "#56b4e9", "#0072b2", "#e6c229"]


def draw_chart(rows: list[Row], path: str) -> None:
    try:
        import matplotlib
        from matplotlib.figure import Figure
        from matplotlib.patches import Patch
    except ImportError:
        refuse("--svg needs Matplotlib (on Debian, the package python3-matplotlib)")
    matplotlib.rcParams.update({"svg.hashsalt": OURS, "svg.fonttype": "none", "text.parse_math": False})
    families, peers = distinct(rows, "family"), distinct(rows, "peer")
    figure = Figure(figsize=(max(9.0, 1.5 * len(families)), 3.8), layout="constrained")
    axes = figure.subplots()
    width = 0.84 / len(peers)
    legend = []
    for place, peer in enumerate(peers):
        colour = OUR_COLOUR if peer == OURS else PEER_COLOURS[(place - 1) % len(PEER_COLOURS)]
        legend.append(Patch(color=colour, label=title_of(peer)))
        for column, family in enumerate(families):
            shares = shares_of(having(rows, family=family, peer=peer))
            if not shares:
                continue
            x = column + (place - (len(peers) - 1) / 2) * width
            partial = len(shares) < len(by_case(having(rows, family=family)))
            bar = axes.bar(x, statistics.geometric_mean(shares), width, color=colour, edgecolor="white",
                           hatch="///" if partial else None)
            axes.bar_label(bar, fmt="%.2f", fontsize=7, padding=1, weight="bold" if peer == OURS else "normal")
            axes.plot(x, min(shares), "o", color="black", markersize=3)
    axes.axhline(1, color="grey", linewidth=0.8, linestyle="--", zorder=0)
    axes.set_xticks(range(len(families)), families)
    axes.set_ylabel("share of a device copy")
    axes.set_xlabel("Bar: geometric mean. Dot: worst case. Hatched: ran only some of the family's cases.", fontsize=8)
    axes.set_title(", ".join(distinct(rows, "device")), pad=24)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(handles=legend, ncol=len(peers), loc="lower center", bbox_to_anchor=(0.5, 0.98), frameon=False)
    try:
        figure.savefig(path, format="svg", metadata={"Date": None})
    except OSError as error:
        refuse(f"{path}: {error.strerror}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", help="CSV files of compare_peers.py")
    parser.add_argument("--svg", help="draw the chart into this file")
    parser.add_argument("--family", help="only these families, separated by commas")
    options = parser.parse_args()
    if options.svg and not options.svg.lower().endswith(".svg"):
        refuse(f"--svg {options.svg}: expected a name that ends in .svg")
    rows = [row for path in options.results for row in read_results(path)]
    families = options.family.split(",") if options.family else distinct(rows, "family")
    for family in families:
        if not having(rows, family=family):
            refuse(f"--family {family} matches no case")
    rows = [row for row in rows if row["family"] in families]
    if options.svg:
        draw_chart(rows, options.svg)

    versions = dict.fromkeys(f"{title_of(row['peer'])} ({row['version']})" for row in rows if row["version"])
    print(f"Share of a device copy on {', '.join(distinct(rows, 'device'))}: geometric mean / worst case.")
    print(f"Peers: {', '.join(versions) or 'none'}.\n\n{summary_table(rows)}")
    for family in distinct(rows, "family"):
        print(f"\n### {family}\n\n{case_table(having(rows, family=family))}")


if __name__ == "__main__":
    main()
