// A kernel that lets the next one start at once, and does its own work only a millisecond later.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

struct byte_copy {
  const void* from;
  void* to;
  std::size_t bytes;
};

struct late_copies {
  byte_copy each[3];
};

cudaError_t launch_slow_kernel(const late_copies& copies, cudaStream_t stream);
