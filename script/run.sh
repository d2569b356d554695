#!/bin/sh
# Usage: script/run.sh [flags of tile_example_transpose]
#
# Installs missing packages, builds the example in build/ and runs it: on the GPU if there is one, else on the emulator.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
. "$root/script/toolchain/common.sh"

install_for_programs
configure_for_this_machine -DTILEPOSE_BUILD_TESTS=OFF
cmake --build "$build" --parallel "$jobs" --target tile_example_transpose >&2
exec "$build/bin/tile_example_transpose" "$@"
