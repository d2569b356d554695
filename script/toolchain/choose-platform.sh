#!/bin/sh
# Prints the platform and the architectures that script/run.sh would build for, as a CMake list. It installs nothing.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
. "$root/script/toolchain/common.sh"

# shellcheck disable=SC2317 # choose_platform calls it
install_missing() { :; }
unset TILEPOSE_PLATFORM
choose_platform
printf '%s' "$platform${arch:+;$arch}"
