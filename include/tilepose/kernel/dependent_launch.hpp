// A small tensor moves in less time than a kernel takes to start. So where the GPU allows it, the host calls' kernels
// overlap the end of the kernel before them:
//
//     earlier kernel    | load | store |
//     this one               | prefetch, set up, wait | load | store |
//     a later one                                         | prefetch, set up, wait | ...
//
// The wait ends when the earlier kernel has finished and all that it wrote can be seen. Every such kernel calls it
// before it touches global memory, and the emulator stops one that does not.
#pragma once

#include "tilepose/platform/platform.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// What one launch prefetches, and which of its blocks let the next kernel start.
struct early_start {
  static constexpr std::uint32_t line_bytes = 128;

  const unsigned char* input = nullptr;
  std::uint32_t early_lines = 0;
  std::uint32_t first_signalling_block = UINT32_MAX;

  /// The grid's first threads bring a line each into the cache. That is only a hint: what the earlier kernel still
  /// writes there goes to the same cache.
  TILEPOSE_DEVICE void prefetch_input() const {
    const std::uint32_t line = blockIdx.x * blockDim.x + threadIdx.x;
    if (line < early_lines) prefetch(input + line * line_bytes);
  }

  /// Call it after the wait. The next kernel starts when every block has signalled or ended. A signal takes time, so
  /// only the grid's last blocks give one.
  TILEPOSE_DEVICE void let_next_kernel_start() const {
    if (blockIdx.x >= first_signalling_block) signal_later_kernels();
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
