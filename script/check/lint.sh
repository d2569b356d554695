#!/bin/sh
# Usage: script/check/lint.sh [format] [shell] [python] [headers] [tidy]
#
# Runs the named checks, or all of them, and fails if any did. It installs the tools that are missing.
# clang-tidy reads an emulator build: TILEPOSE_BUILD_DIR, or else build-lint/.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
. "$root/script/toolchain/common.sh"
cd "$root"

check_format() {
  install_missing clang-format-22
  find include example python test script \( -name '*.[ch]pp' -o -name '*.h' \) -exec clang-format-22 --dry-run --Werror {} +
}

check_shell() {
  install_missing shellcheck
  find script test -name '*.sh' -exec shellcheck --external-sources .ci/run {} +
}

# One run of mypy a folder, since modules of different folders may share a name.
check_python() {
  install_missing flake8 mypy python3-numpy
  flake8 python script test example && mypy --no-error-summary python/tilepose &&
    find script test example -type f -name '*.py' ! -path 'test/python/*' -exec dirname {} + | sort -u |
    MYPYPATH=script/benchmark:script/check xargs -n 1 mypy --no-error-summary
}

# Each header compiles alone. The two vendor back ends need their own compilers.
check_headers() {
  install_missing g++ hipcc libopenmpi-dev
  find include -name '*.hpp' ! -name hip.hpp ! -name cuda.hpp -print0 | xargs -0 -P "$jobs" -I HEADER \
    mpicxx -std=c++17 -Wall -Wextra -Werror -DTILEPOSE_EMULATE -DOMPI_SKIP_MPICXX -Iinclude -Itest/distributed/stand_in \
    -fsyntax-only -include HEADER -x c++ /dev/null &&
    "$(hipcc_path)" -std=c++17 --offload-arch=gfx90a -Iinclude -fsyntax-only -Wno-unused-command-line-argument \
      -include tilepose/platform/hip.hpp -x hip /dev/null &&
    if has nvcc; then nvcc -std=c++17 -Iinclude -include tilepose/platform/cuda.hpp -x cu -c /dev/null -o /dev/null; fi
}

run_tidy() { run-clang-tidy-22 -clang-tidy-binary clang-tidy-22 -j "$jobs" -quiet -hide-progress -p "$@"; }

check_tidy() {
  install_for_tests
  install_missing clang-tidy-22
  TILEPOSE_PLATFORM=emulator TILEPOSE_BUILD_DIR=${TILEPOSE_BUILD_DIR:-$root/build-lint}
  configure_for_this_machine && run_tidy "$build" &&
    configure_extension "$build/extension" -DTILEPOSE_PLATFORM=emulator && run_tidy "$build/extension" /python/src/
}

[ $# -gt 0 ] || set -- format shell python headers tidy
failed=
for name; do
  say "lint: $name"
  case $name in
    format) check_format ;;
    shell) check_shell ;;
    python) check_python ;;
    headers) check_headers ;;
    tidy) check_tidy ;;
    *) say "unknown check '$name': expected format, shell, python, headers or tidy" && exit 2 ;;
  esac || failed="$failed $name"
done
[ -z "$failed" ] || { say "lint failed:$failed" && exit 1; }
