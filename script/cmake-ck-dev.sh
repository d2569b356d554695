#!/bin/sh
# Usage, in an empty build folder: sh ../script/cmake-ck-dev.sh ../ [ARCH] [CMake flags]
#
# Configures for make, with the arguments that Composable Kernel's script of this name takes. ARCH is such as gfx90a,
# "gfx90a;gfx942" or sm_90, and needs no such GPU in this machine. Without it, the choice is that of run.sh.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
. "$root/script/toolchain/common.sh"

source_dir=$root
case ${1:--} in
  -* | gfx* | sm_*) ;;
  *) source_dir=$1 && shift ;;
esac
case ${1:--} in
  -*) platform= ;;
  gfx*) platform=hip arch=$(echo "$1" | tr ', ' ';') && shift ;;
  sm_*) platform=cuda arch=$(echo "$1" | tr ', ' ';') && shift ;;
  *) say "unknown architecture '$1': expected one such as gfx90a or sm_90" && exit 2 ;;
esac

install_for_tests
if [ -z "$platform" ]; then
  choose_platform
elif [ "$platform" = hip ] && install_missing hipcc && ! hipcc_knows "$arch"; then
  say "this hipcc does not know $arch, so clang 22 will compile. To run the result, build it with a current ROCm."
  install_clang_hip
  set -- -DCMAKE_CXX_COMPILER="$root/script/clang-hip.sh;${arch%%;*}" "$@"
fi

rm -rf CMakeCache.txt CMakeFiles build.ninja
cmake -S "$source_dir" -B . -G "Unix Makefiles" -DTILEPOSE_PLATFORM="$platform" -DTILEPOSE_ARCH="$arch" "$@"
