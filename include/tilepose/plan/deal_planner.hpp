// How a launch is dealt out on AMD: to which chiplets its tiles go, and whether it streams past the caches.
#pragma once

#include "tilepose/kernel/launch_turn.hpp"
#include "tilepose/plan/tensor_size.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// A tensor that fits in the cache is left there, for the next kernel to find.
inline block_deal plan_deal(std::int64_t blocks, int threads, tensor_size size, const tuning& aim) {
  const bool large = size == tensor_size::large;
  return {chiplet_order::of(aim.chiplets, blocks),
          static_cast<std::uint16_t>(threads),
          {large && aim.streaming_loads != 0, large && aim.streaming_stores != 0}};
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
