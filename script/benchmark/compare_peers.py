#!/usr/bin/env python3
"""Times tilepose and other libraries on the same cases, and checks each result."""

import argparse
import contextlib
import csv
import dataclasses
import multiprocessing
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator

from benchmark_runs import BANDWIDTH_CASES, VIEW_CASES, Row, add_benchmark_flag, measure, refuse, refuse_to_overwrite
from peer_case import Case, Unsupported, case_of
from peer_results import CASE_COLUMNS, COLUMNS, OURS, summary_table
from peer_worker import PATIENCE_SECONDS, Worker, fill_compile_cache

PEER_NAMES = ["pytorch", "geam", "cudnn", "cutensor", "xla", "torch.compile"]


def compile_in_parallel(rows: list[Row], jobs: int, cache: str) -> None:
    cases: list[Case] = []
    for row in rows:
        with contextlib.suppress(Unsupported):
            cases.append(dataclasses.replace(case_of(row), timing="stream"))
    cases = list(dict.fromkeys(cases))  # warm and cold share their code
    print(f"Filling torch.compile's cache for {len(cases)} cases in up to {jobs} processes", flush=True)
    context = multiprocessing.get_context("spawn")
    processes = [context.Process(target=fill_compile_cache, args=(cases[first::jobs],), daemon=True)
                 for first in range(min(jobs, len(cases)))]
    for process in processes:
        process.start()
    deadline = time.monotonic() + PATIENCE_SECONDS
    for process in processes:
        process.join(max(0.0, deadline - time.monotonic()))
        process.kill()
        process.join()
    # These choices were timed while the processes shared the GPU. The timed run makes them again, alone.
    for choice in Path(cache).rglob("*.best_config"):
        choice.unlink()


def run_peer(worker: Worker, version: str, rows: list[Row]) -> Iterator[Row]:
    for number, row in enumerate(rows, 1):
        try:
            answer = worker.measure(case_of(row), float(row["reference_ms"] or "nan"))
        except Unsupported as reason:
            answer = {"result": "skipped", "note": str(reason)}
        if answer["result"] != "skipped":
            outcome = answer.get("share") or f"{answer['result']}: {answer['note']}"
            print(f"{worker.name} {number}/{len(rows)} {row['name']} {outcome}", flush=True)
        case_cells = {column: row[column] for column in CASE_COLUMNS}
        yield {**case_cells, "peer": worker.name, "version": version, **answer}


def run_peers(names: list[str], rows: list[Row], jobs: int) -> Iterator[Row]:
    """All load and compile side by side. Then one at a time has the GPU."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(TORCHINDUCTOR_CACHE_DIR=cache, TORCHINDUCTOR_COMPILE_THREADS="1",
                          XLA_PYTHON_CLIENT_PREALLOCATE="false")
        workers = [Worker(name) for name in names]
        if "torch.compile" in names and jobs > 1:
            compile_in_parallel(rows, jobs, cache)
        for worker, greeting in [(worker, worker.receive()) for worker in workers]:
            if greeting["result"] == "ok":
                yield from run_peer(worker, greeting["version"], rows)
            else:
                print(f"Skipping {worker.name}, which is not usable here: {greeting['note']}", flush=True)
            worker.stop()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add_benchmark_flag(parser)
    parser.add_argument("--csv", default="peers.csv", help="where the results go, as they come (default: %(default)s)")
    parser.add_argument("--peers", default=",".join(PEER_NAMES), help="run in this order (default: %(default)s)")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 16), help="processes that compile")
    options, cases = parser.parse_known_args()
    names = options.peers.split(",")
    if not set(names) <= set(PEER_NAMES):
        refuse(f"--peers {options.peers}: expected some of {','.join(PEER_NAMES)}")
    cases = cases or [BANDWIDTH_CASES, VIEW_CASES, "--fused"]
    refuse_to_overwrite(cases, options.csv)

    results = [{**row, "peer": row["variant"]} for row in measure(options.benchmark, cases, capture=False)]
    ours = [row for row in results if row["peer"] == OURS]
    try:
        file = open(options.csv, "w", newline="", encoding="utf-8", buffering=1)
    except OSError as error:
        refuse(f"{options.csv}: {error.strerror}")
    with file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(results)
        for row in run_peers(names, ours, options.jobs):
            writer.writerow(row)
            results.append(row)
    print(f"\nShare of a copy: geometric mean / worst case. Every case is in {options.csv}.\n{summary_table(results)}")
    return int(any(row["result"] in ("wrong", "failed") for row in ours))


if __name__ == "__main__":
    sys.exit(main())
