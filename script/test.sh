#!/bin/sh
# Usage: script/test.sh [flags of ctest]
#
# Installs missing packages, builds everything in build/ and tests it: on the GPU if there is one, else on the emulator.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
. "$root/script/toolchain/common.sh"

install_for_tests
wanted="-DTILEPOSE_BUILD_TESTS=ON -DTILEPOSE_TEST_PYTHON=ON -DCMAKE_REQUIRE_FIND_PACKAGE_MPI=ON"
# shellcheck disable=SC2086 # a list of words
configure_for_this_machine $wanted
if ! is_cached TILEPOSE_BUILD_TESTS ON || ! is_cached TILEPOSE_TEST_PYTHON ON ||
  ! is_cached CMAKE_REQUIRE_FIND_PACKAGE_MPI ON; then
  # shellcheck disable=SC2086
  cmake -S "$root" -B "$build" $wanted >&2
fi
cmake --build "$build" --parallel "$jobs" >&2
# Some tests take gigabytes, so only a few run at a time.
exec ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel $((jobs < 4 ? jobs : 4)) "$@"
