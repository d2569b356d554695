// The values that a back end's memory interface speaks in.
#pragma once

#include <cstdint>

#include "tilepose/platform/gpu.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// `Bytes` bytes in registers, first byte lowest.
template <int Bytes>
struct packet {
  std::uint32_t words[(Bytes + 3) / 4];
};

/// Which of a kernel's global accesses are non-temporal: they tell the cache that their lines are not needed again.
struct streaming {
  bool loads = false;
  bool stores = false;
};

/// What a load that misses the cache asks of memory. Where tiles meet inside a line, it is faster if the first of them
/// fetches that line for both. AMD's caches always do.
enum class fetch { sectors, whole_lines };

enum class access { global_read, global_write, shared_read, shared_write, transposing_read };

}  // namespace detail
TILEPOSE_NAMESPACE_END
