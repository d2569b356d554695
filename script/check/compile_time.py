#!/usr/bin/env python3
"""Measures what the library adds to a build, against a file that only includes hip_runtime.h.

Each file is compiled for one architecture. Times are CPU seconds, the least of several rounds, so that a busy machine
changes them little. Exits with 1 if a ratio is over its limit.
"""
import argparse
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CALL = ("#include <tilepose/tilepose.hpp>\n"
        "bool f(const short* in, short* out, int n, int c, int h, int w) {{ return tilepose::{}.ok(); }}\n")

# The name, the source and the limit of its ratio to the first.
FILES = [
    ("hip_runtime.h alone", "#include <hip/hip_runtime.h>\n", 1.0),
    ("including tile.hpp", "#include <tilepose/tile.hpp>\n", 1.25),
    ("one batched_transpose call", CALL.format("batched_transpose(in, out, {n, h, w})"), 3.0),
    ("one permute call", CALL.format("permute(in, out, {n, c, h, w}, {2, 0, 3, 1})"), 5.0),
]


def cpu_seconds(compiler: list[str], code: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "file.cpp"
        source.write_text(code)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([*compiler, "-std=c++17", "-O3", f"-I{ROOT / 'include'}", "-c", source, "-o", f"{source}.o"],
                       check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--compiler", type=shlex.split, default=[str(ROOT / "script/clang-hip.sh"), "gfx942"],
                        help="such as 'hipcc --offload-arch=gfx90a' (default: script/clang-hip.sh gfx942)")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    try:
        rounds = [[cpu_seconds(arguments.compiler, code) for _, code, _ in FILES] for _ in range(arguments.rounds)]
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"compile_time.py: {error}", file=sys.stderr)
        return 2

    least = [min(times) for times in zip(*rounds)]
    over = [seconds / least[0] > limit for seconds, (_, _, limit) in zip(least, FILES)]
    print(f"{'file':28}seconds  ratio  limit")
    for seconds, is_over, (name, _, limit) in zip(least, over, FILES):
        print(f"{name:28}{seconds:7.2f}{seconds / least[0]:7.2f}{limit:7.2f}{'  over' if is_over else ''}")
    return 1 if any(over) else 0


if __name__ == "__main__":
    sys.exit(main())
