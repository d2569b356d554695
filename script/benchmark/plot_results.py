#!/usr/bin/env python3
"""Prints the results of compare_peers.py as Markdown tables, and can draw them as a chart."""

import argparse
import statistics

from benchmark_runs import Row, refuse
from peer_results import (CASE_COLUMNS, OURS, best_peers, case_table, coverage, distinct, having, loss_table,
                          read_results, shares_of, summary_table, title_of)

OUR_COLOUR = "#e8731a"
PEER_COLOUR = "#aab4c0"
BAR_HEIGHT = 0.41


def draw_chart(rows: list[Row], path: str) -> None:
    """On white, so that it reads the same on a dark page."""
    try:
        import matplotlib
        from matplotlib.figure import Figure
        from matplotlib.lines import Line2D
        from matplotlib.patches import Patch
    except ImportError:
        refuse("--svg needs Matplotlib (on Debian, the package python3-matplotlib)")
    matplotlib.rcParams.update({"svg.hashsalt": OURS, "text.parse_math": False, "svg.fonttype": "none", "font.size": 9})
    families = distinct(rows, "family")
    figure = Figure(figsize=(8.0, 1.0 + 0.3 * len(families)), layout="constrained")
    axes = figure.subplots()
    longest = 1.0
    for place, family in enumerate(families):
        members = having(rows, family=family)
        for side, colour, chosen in (-1, OUR_COLOUR, having(members, peer=OURS)), (1, PEER_COLOUR, best_peers(members)):
            shares = shares_of(chosen)
            if not shares:
                continue
            y, mean = place + side * BAR_HEIGHT / 2, statistics.geometric_mean(shares)
            longest = max(longest, mean)
            axes.barh(y, mean, BAR_HEIGHT, color=colour, zorder=2)
            axes.vlines(min(shares), y - BAR_HEIGHT / 2, y + BAR_HEIGHT / 2, color="black", linewidth=1.4, zorder=3)
            axes.annotate(f"{mean:.2f}{coverage(shares, members)}", (mean, y), (3, 0), textcoords="offset points",
                          va="center_baseline", fontsize=8, weight="bold" if side < 0 else "normal",
                          bbox={"color": "white", "pad": 0.3, "linewidth": 0})
    copy = axes.axvline(1, color="#555555", linewidth=0.8, linestyle="--", zorder=2.5, label="a copy")
    axes.set(xlim=(0, longest * 1.07), ylim=(len(families) - 0.45, -0.55))
    axes.set_yticks(range(len(families)), [family.replace("_", " ") for family in families])
    axes.tick_params(axis="y", length=0)
    axes.tick_params(axis="x", labelsize=8)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.set_title(f"Share of a copy's speed on {', '.join(distinct(rows, 'device'))}", loc="left", pad=20,
                   fontsize=10, weight="bold")
    others = [title_of(peer) for peer in distinct(having(rows, result="ok"), "peer") if peer != OURS]
    axes.set_xlabel(f"Bars are geometric means. Other libraries: {', '.join(others) or 'none'}.", fontsize=8)
    legend = [Patch(color=OUR_COLOUR, label=OURS), Patch(color=PEER_COLOUR, label="best other library of each case"),
              Line2D([], [], color="black", marker="|", markeredgewidth=1.4, linestyle="", label="worst case"), copy]
    axes.legend(handles=legend, ncol=4, loc="lower left", bbox_to_anchor=(0, 1), frameon=False, borderpad=0,
                borderaxespad=0.2, handletextpad=0.5)
    try:
        figure.savefig(path, format="svg", metadata={"Date": None})
    except OSError as error:
        refuse(f"{path}: {error.strerror}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", help="CSV files of compare_peers.py; a later figure replaces an earlier")
    parser.add_argument("--svg", help="draw the chart into this file")
    parser.add_argument("--family", help="only these families, in this order, separated by commas")
    options = parser.parse_args()
    if options.svg and not options.svg.lower().endswith(".svg"):
        refuse(f"--svg {options.svg}: expected a name that ends in .svg")
    rows = list({tuple(row[column] for column in [*CASE_COLUMNS, "peer"]): row
                 for path in options.results for row in read_results(path)}.values())
    families = options.family.split(",") if options.family else distinct(rows, "family")
    for family in families:
        if not having(rows, family=family):
            refuse(f"--family {family} matches no case")
    rows = [row for family in dict.fromkeys(families) for row in having(rows, family=family)]
    if len(distinct(rows, "device")) > 1:  # no mean is taken over two cards
        rows = [{**row, "family": f"{row['family']}, {row['device']}"} for row in rows]
    if options.svg:
        draw_chart(rows, options.svg)

    versions = dict.fromkeys(f"{title_of(row['peer'])} ({row['version']})" for row in rows if row["version"])
    print(f"Share of a device copy on {', '.join(distinct(rows, 'device'))}: geometric mean / worst case.")
    print(f"Peers: {', '.join(versions) or 'none'}.\n\n{summary_table(rows)}")
    print(f"\n### Cases where a peer leads by more than 1 point\n\n{loss_table(rows)}")
    for family in distinct(rows, "family"):
        print(f"\n### {family}\n\n{case_table(having(rows, family=family))}")


if __name__ == "__main__":
    main()
