"""Runs tile_benchmark for the scripts beside this one, and reads its results."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[2]
BANDWIDTH_CASES = str(ROOT / "example/benchmark/bandwidth.csv")
IN_PLACE_CASES = str(ROOT / "example/benchmark/in_place.csv")
LAYER_CASES = str(ROOT / "example/benchmark/layers.csv")
VIEW_CASES = str(ROOT / "example/benchmark/views.csv")

Row = dict[str, str]


def refuse(message: str) -> NoReturn:
    print(f"{Path(sys.argv[0]).name}: {message}", file=sys.stderr)
    sys.exit(2)


def refuse_to_overwrite(cases: list[str], output: str) -> None:
    if any(Path(argument).resolve() == Path(output).resolve() for argument in cases):
        refuse(f"{output} is a case list of this run; write to another file")


def add_benchmark_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--benchmark", default=str(ROOT / "build/bin/tile_benchmark"), help="default: %(default)s")
    parser.epilog = "Every other argument goes to tile_benchmark and chooses the cases: see its --help."


def call_benchmark(program: str, arguments: list[str], capture: bool) -> str:
    """Returns what it printed, if captured. Wrong results are left for the caller to find in the rows."""
    if not os.access(program, os.X_OK):
        refuse(f"{program} is not there: build the target tile_benchmark, or name it with --benchmark")
    done = subprocess.run([program, *arguments], stdout=subprocess.PIPE if capture else None, text=True,
                          errors="replace", check=False)
    if done.returncode == 2:
        sys.exit(2)
    if done.returncode not in (0, 1):
        sys.exit(f"tile_benchmark ended with status {done.returncode}")
    return done.stdout or ""


def measure(program: str, arguments: list[str], capture: bool) -> list[Row]:
    """One row for each case and variant, in that order."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.csv")
        call_benchmark(program, [*arguments, "--quiet", "--csv", str(path)], capture)
        if not path.exists():
            sys.exit("tile_benchmark gave no results")
        with path.open(newline="", encoding="utf-8", errors="replace") as file:
            return list(csv.DictReader(file))
