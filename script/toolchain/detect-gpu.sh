#!/bin/sh
# Usage: detect-gpu.sh [FOLDER]
#
# Prints this machine's platform and GPU architectures: "hip gfx942", "cuda sm_90" or "emulator".
# It looks for sys/ and dev/ in FOLDER, if one is given.
set -eu
system=${1:-}

# The architecture as which ROCm runs a node: that of HSA_OVERRIDE_GFX_VERSION_<node>, of HSA_OVERRIDE_GFX_VERSION, or
# its own. gfx90a is 9.0.10 in those variables, and 90010 in the kernel driver's files.
amd_arch() {
  own=$(sed -n 's/^gfx_target_version \([1-9][0-9]*\)$/\1/p' "$1/properties" 2>/dev/null) || true
  [ -n "$own" ] || return 0 # a processor
  version=$(printenv "HSA_OVERRIDE_GFX_VERSION_${1##*/}" || printenv HSA_OVERRIDE_GFX_VERSION || true)
  version=${version:-$((own / 10000)).$((own / 100 % 100)).$((own % 100))}
  if ! echo "$version" | grep -Eqx '[0-9]+\.[0-9]+\.[0-9]+'; then
    echo "tilepose: HSA_OVERRIDE_GFX_VERSION is '$version': expected three numbers, such as 11.0.0" >&2
    return 2
  fi
  echo "$version" | awk -F . '{ printf "gfx%d%x%x\n", $1, $2, $3 }'
}

nvidia=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
  sed -n 's/^\([0-9]*\)\.\([0-9]\)$/ sm_\1\2/p' | sort -u | tr -d '\n')

# NVIDIA comes first, because a machine with both most often has its AMD GPU inside the processor.
if [ -n "$nvidia" ]; then
  echo "cuda$nvidia"
  exit
fi
amd=$(for node in "$system"/sys/class/kfd/kfd/topology/nodes/*; do amd_arch "$node" || exit; done)
if [ -n "$amd" ] && [ -e "$system/dev/kfd" ]; then
  echo "hip $(echo "$amd" | sort -u | paste -s -d ' ')"
else
  echo emulator
fi
