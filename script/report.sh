#!/bin/sh
# Usage: script/report.sh [--out FILE] [cases of tile_benchmark]
#
# Runs the tests, the benchmark and the tuning on this machine's GPU, and writes one Markdown report.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
. "$root/script/toolchain/common.sh"

build=${TILEPOSE_BUILD_DIR:-$root/build}
case " $* " in
  *" -h "* | *" --help "*) ;;
  *)
    install_for_tests
    # The benchmark comes first, so that a test that does not compile cannot keep it from running. If this fails, the
    # tests meet the same error and the report quotes it.
    (configure_for_this_machine -DTILEPOSE_BUILD_TESTS=ON &&
      cmake --build "$build" --parallel "$jobs" --target tile_benchmark) || rm -f "$build/bin/tile_benchmark"
    ;;
esac
exec python3 -B "$root/script/benchmark/write_report.py" --benchmark "$build/bin/tile_benchmark" "$@"
