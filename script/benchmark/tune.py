#!/usr/bin/env python3
"""Tunes the planner on this machine's GPU, one field at a time, and prints a row for plan/tuning.hpp."""

import argparse
import statistics

from benchmark_runs import BANDWIDTH_CASES, IN_PLACE_CASES, Row, add_benchmark_flag, call_benchmark, measure, refuse

Tuning = dict[str, int]

DEFAULT_CASES = [BANDWIDTH_CASES, "--small", "--random", "40", "--sweep", "--every", "32"]
# The fields that those cases would hardly touch.
OWN_CASES = {"transposing_reads": [BANDWIDTH_CASES, "--family", "aligned,conv"],
             **dict.fromkeys(["picked_element_bytes", "span_row_bytes"], ["--random-views", "100"]),
             **dict.fromkeys(["whole_alone_bytes", "whole_block_bytes", "whole_thread_bytes", "whole_blocks_ahead"],
                             [IN_PLACE_CASES, "--family", "whole"]),
             "square_ahead_bytes": [IN_PLACE_CASES, "--family", "square_aligned,square_odd"],
             "staged_bytes": [IN_PLACE_CASES, "--family", "staged"],
             "byte_effort": ["--sweep", "--every", "8", "--family", "sweep_1_byte"],
             "slow_pitch_bytes": [BANDWIDTH_CASES, "--name", "wide_f64,odd_f32,square_8k", "--scale", "10"],
             **dict.fromkeys(["small_bytes", "medium_bytes", "word_bytes", "word_row_bytes", "large_tile_blocks",
                              "early_bytes", "signalling_threads"], ["--sizes"])}
# The fields that take only certain values. Every other is tried at multiples of the value it has.
CHOICES = {"span_seam_bytes": [16, 32, 64, 128], "span_lanes": [4, 8, 16, 32], "span_threads": [128, 256, 512],
           "early_bytes": [0, 2 << 20, 4 << 20, 8 << 20], "signalling_threads": [0, 1 << 17, 1 << 18, 1 << 19],
           "resident_tile_bytes": [0, 48 << 10, 64 << 10, 96 << 10], "least_waves": [0, 8, 16, 24, 32],
           "chiplets": [1, 2, 4, 6, 8], "streaming_loads": [0, 1], "streaming_stores": [0, 1],
           "transposing_reads": [0, 1], "span_thread_chunks": [0, 4, 8],
           "span_row_bytes": [16, 32, 64, 1 << 30], "whole_blocks_ahead": [0, 16, 32, 64],
           "square_ahead_bytes": [0, 2 << 20, 4 << 20, 8 << 20], "whole_block_bytes": [8192, 16384, 32768, 47 << 10],
           "slow_pitch_bytes": [0, 1 << 18, 3 << 16, 5 << 16]}
FACTORS = [0.5, 0.75, 1.5, 2]
LEAST_GAIN = 1.002  # less is noise


def candidates_for(field: str, value: int) -> list[int]:
    """The present value comes first."""
    return list(dict.fromkeys([value, *CHOICES.get(field, [max(1, round(value * factor)) for factor in FACTORS])]))


def score(rows: list[Row]) -> float:
    """The geometric mean share, or 0 if any case went wrong."""
    shares = [float(row["share"]) for row in rows if row["result"] == "ok" and row["timing"] != "host"]
    if not shares or any(row["result"] in ("wrong", "failed") for row in rows):
        return 0.0
    return statistics.geometric_mean(shares)


def choose(values: list[int], scores: list[float]) -> int:
    best = max(scores)
    return values[scores.index(best)] if best > scores[0] * LEAST_GAIN else values[0]


def scores_of(program: str, cases: list[str], tunings: list[Tuning]) -> list[float]:
    """The tunings run side by side in one process, so that a drift of the clocks touches all alike."""
    labels = [",".join(f"{field}={value}" for field, value in tuning.items()) for tuning in tunings]
    rows = measure(program, [*cases, *(f"--tuning={label}" for label in labels)], capture=True)
    for row in rows:
        if row["result"] == "wrong":
            print(f"  wrong result: {row['name']} under {row['variant']}")
    return [score([row for row in rows if row["variant"] == label]) for label in labels]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add_benchmark_flag(parser)
    parser.add_argument("--fields", help="tune only these fields, separated by commas")
    parser.add_argument("--passes", type=int, default=2, help="most passes over the fields (default: %(default)s)")
    options, cases = parser.parse_known_args()

    lines = call_benchmark(options.benchmark, ["--show-tuning"], capture=True).splitlines()
    if not lines:
        raise SystemExit("tile_benchmark found no device")
    shown = dict(line.split("=", 1) for line in lines)
    device, target = shown.pop("device"), shown.pop("target")
    start = {field: int(value) for field, value in shown.items()}
    fields = options.fields.split(",") if options.fields else list(start)
    if not set(fields) <= set(start):
        refuse(f"--fields {options.fields}: expected some of {','.join(start)}")

    print(f"Tuning {target} on {device}. Each value is shown with its geometric mean share.", flush=True)
    tuning = dict(start)
    for _ in range(options.passes):
        before = dict(tuning)
        for field in fields:
            values = candidates_for(field, tuning[field])
            scores = scores_of(options.benchmark, cases or OWN_CASES.get(field, DEFAULT_CASES),
                               [{**tuning, field: value} for value in values])
            tuning[field] = choose(values, scores)
            tried = ", ".join(f"{value}: {share:.3f}" if share else f"{value}: fails"
                              for value, share in sorted(zip(values, scores)))
            print(f"{field} = {tuning[field]}  ({tried})", flush=True)
        if tuning == before:
            break

    scores = scores_of(options.benchmark, cases or DEFAULT_CASES, [start, tuning])
    if not scores[1]:
        raise SystemExit("No row: cases fail under the tuning that was found. tile_benchmark shows which.")
    print(f"\nFrom {scores[0]:.3f} to {scores[1]:.3f}. For tuning_for in include/tilepose/plan/tuning.hpp:")
    print(f"  if (target == gpu::{target}) {{  // measured on {device}")
    print("".join(f"    row.{field} = {value};\n" for field, value in tuning.items()) + "  }")


if __name__ == "__main__":
    main()
