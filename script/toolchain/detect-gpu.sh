#!/bin/sh
# Prints this machine's platform and GPU architectures: "hip gfx942", "cuda sm_90" or "emulator".
set -eu

# The AMD kernel driver writes gfx90a as 90010: two decimal digits each for the minor number and the stepping.
amd=$(sed -n 's/^gfx_target_version \([1-9][0-9]*\)$/\1/p' /sys/class/kfd/kfd/topology/nodes/*/properties 2>/dev/null |
  sort -u | while read -r version; do
  printf ' gfx%d%x%x' $((version / 10000)) $((version / 100 % 100)) $((version % 100))
done)
nvidia=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
  sed -n 's/^\([0-9]*\)\.\([0-9]\)$/ sm_\1\2/p' | sort -u | tr -d '\n')

# NVIDIA comes first, because a machine with both most often has its AMD GPU inside the processor.
if [ -n "$nvidia" ]; then
  echo "cuda$nvidia"
elif [ -n "$amd" ] && [ -e /dev/kfd ]; then
  echo "hip$amd"
else
  echo emulator
fi
