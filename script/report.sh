#!/bin/sh
# Usage: script/report.sh [--out FILE] [cases of tile_benchmark]
#
# Runs the tests, the benchmark and the tuning on this machine's GPU, and writes one Markdown report.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
. "$root/script/toolchain/common.sh"

install_for_tests
exec python3 -B "$root/script/benchmark/write_report.py" \
  --benchmark "${TILEPOSE_BUILD_DIR:-$root/build}/bin/tile_benchmark" "$@"
