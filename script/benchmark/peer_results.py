"""The CSV of compare_peers.py, one row for each case and peer, and its Markdown tables."""

import csv
import math
import statistics
from typing import Iterable

from benchmark_runs import Row, refuse

COLUMNS = ["family", "name", "shape", "perm", "dtype", "offset", "padding", "op", "device",
           "peer", "version", "result", "ms", "reference_ms", "share", "note", "strides"]
CASE_COLUMNS = [*COLUMNS[:COLUMNS.index("peer")], "strides"]
OURS = "tilepose"
TITLES = {"pytorch": "PyTorch", "xla": "XLA", "cudnn": "cuDNN", "geam": "cuBLAS geam", "cutensor": "cuTENSOR"}


def load_results(path: str) -> list[Row]:
    try:
        with open(path, newline="", encoding="utf-8-sig") as file:
            reader = csv.DictReader(file, restval="")
            missing = [column for column in COLUMNS if column not in [*(reader.fieldnames or []), "strides"]]
            if missing:
                refuse(f"{path}: has no column {missing[0]}; expected the CSV of compare_peers.py")
            rows = [{"strides": "", **row} for row in reader if row["peer"]]
        if not all(0 < share < math.inf for share in shares_of(rows)):
            refuse(f"{path}: has a share that is not a positive number")
    except (OSError, ValueError, csv.Error) as error:
        refuse(f"{path}: {error}")
    return rows


def read_results(path: str) -> list[Row]:
    """Refuses a file in which nothing was timed."""
    rows = load_results(path)
    if not shares_of(rows):
        refuse(f"{path}: has no timed case")
    return rows


def distinct(rows: list[Row], column: str) -> list[str]:
    return list(dict.fromkeys(row[column] for row in rows))


def having(rows: list[Row], **cells: str) -> list[Row]:
    return [row for row in rows if all(row[column] == value for column, value in cells.items())]


def shares_of(rows: list[Row]) -> list[float]:
    return [float(row["share"]) for row in rows if row["result"] == "ok"]


def title_of(peer: str) -> str:
    return TITLES.get(peer, peer)


def by_case(rows: list[Row]) -> list[list[Row]]:
    cases: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        cases.setdefault(tuple(row[column] for column in CASE_COLUMNS), []).append(row)
    return list(cases.values())


def best_peers(rows: list[Row]) -> list[Row]:
    """The fastest other library's row, for each case that one of them ran."""
    others = [row for row in rows if row["peer"] != OURS and row["result"] == "ok"]
    return [max(case, key=lambda row: float(row["share"])) for case in by_case(others)]


def markdown(header: list[str], lines: Iterable[list[str]]) -> str:
    table = [header, ["---"] * len(header), *lines]
    return "\n".join("| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in line) + " |"
                     for line in table)


def coverage(shares: list[float], rows: list[Row]) -> str:
    count = len(by_case(rows))
    return f" ({len(shares)} of {count})" if len(shares) < count else ""


def summary_cell(shares: list[float], rows: list[Row]) -> str:
    return f"{statistics.geometric_mean(shares):.2f} / {min(shares):.2f}{coverage(shares, rows)}" if shares else ""


def summary_table(rows: list[Row]) -> str:
    """Geometric mean / worst case of each family. A peer that ran only some of the cases says how many."""
    peers = distinct(rows, "peer")
    lines = []
    for family in distinct(rows, "family"):
        members = having(rows, family=family)
        columns = [having(members, peer=peer) for peer in peers] + [best_peers(members)]
        lines.append([family, *(summary_cell(shares_of(column), members) for column in columns)])
    return markdown(["family", *map(title_of, peers), "best peer of each case"], lines)


def loss_table(rows: list[Row]) -> str:
    """The cases where a peer leads by more than one point, the widest lead first."""
    losses = [(round(float(best["share"]) - ours, 4), ours, best) for case in by_case(rows)
              for ours in shares_of(having(case, peer=OURS)) for best in best_peers(case)]
    lines = [[best["family"], best["name"], f"{ours:.3f}", f"{ours + lead:.3f}", title_of(best["peer"])]
             for lead, ours, best in sorted(losses, key=lambda loss: -loss[0]) if lead > 0.01]
    return markdown(["family", "case", OURS, "best peer", "which"], lines) if lines else "None."


def case_table(rows: list[Row]) -> str:
    """Each case's shares, the best in bold. A case that a peer cannot do is left empty."""
    peers = distinct(rows, "peer")
    lines = []
    for case in by_case(rows):
        best = max(shares_of(case), default=0.0)
        cells = {row["peer"]: row["result"] for row in case if row["result"] != "skipped"}
        for row in having(case, result="ok"):
            share = float(row["share"])
            cells[row["peer"]] = f"**{share:.2f}**" if share == best else f"{share:.2f}"
        lines.append([case[0]["name"], case[0]["shape"].replace("x", "×"), case[0]["perm"], case[0]["dtype"],
                      *(cells.get(peer, "") for peer in peers)])
    return markdown(["case", "shape", "perm", "type", *map(title_of, peers)], lines)
