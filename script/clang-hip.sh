#!/bin/sh
# Usage: script/clang-hip.sh ARCH[,ARCH...] [compiler arguments]
#
# Compiles HIP with clang 22 against Debian 12's HIP 5.2, whose own hipcc is too old for gfx942 and later. This is for
# checking code without such a GPU: to run on one, use a current ROCm. The architectures must share a wave size.
set -eu

if [ $# -lt 2 ]; then
  echo "usage: $0 ARCH[,ARCH...] [compiler arguments]" >&2
  exit 2
fi
arch=$1
shift
case $arch in
  gfx9*) wave_size=64 wave64=on ;;
  *) wave_size=32 wave64=off ;;
esac

# Sources are HIP unless the caller names a language. Objects and libraries stay what they are.
language=hip
link=yes
for argument; do
  case $argument in
    -x*) language= ;;
    -c | -S | -E | -M | -fsyntax-only | --version | --cuda-device-only) link= ;;
  esac
  case $language:$argument in
    hip:*.cpp | hip:*.hpp | hip:*.cu) set -- "$@" -x hip "$argument" -x none ;;
    *) set -- "$@" "$argument" ;;
  esac
  shift
done

# HIP 5.2's headers need the wave size macro and two reciprocals, which clang no longer defines.
exec clang++-22 -std=c++17 --offload-arch="$arch" -mcode-object-version=5 \
  --rocm-device-lib-path="/usr/lib/$(uname -m)-linux-gnu/amdgcn/bitcode" \
  --hip-device-lib=hip.bc --hip-device-lib=ockl.bc --hip-device-lib=oclc_abi_version_500.bc \
  --hip-device-lib="oclc_wavefrontsize64_$wave64.bc" -D__AMDGCN_WAVEFRONT_SIZE="$wave_size" \
  -D__llvm_amdgcn_rcp_f16=__builtin_amdgcn_rcph '-D__llvm_amdgcn_rcp_2f16(pair)=(_Float16(1) / (pair))' \
  -Wno-unused-command-line-argument "$@" ${link:+-lamdhip64}
