// Blocks that follow the output read the same few columns of many rows together. At some pitches, memory is slow at
// that.
#pragma once

#include "tilepose/kernel/axis_walk.hpp"
#include "tilepose/plan/tuning.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Braids the grid if the `rows` of its first axis hardly drift against the slow pitch, so that distant columns are
/// read together.
inline void braid_at_slow_pitch(outer_axes& grid, std::uint32_t strands, std::int64_t rows, std::int64_t pitch,
                                const tuning& aim) {
  const std::int64_t slow = aim.slow_pitch_bytes;
  if (slow == 0 || 2 * magnitude(pitch) < slow) return;
  const std::int64_t past = magnitude(pitch) % slow;
  if (lesser(past, slow - past) > slow / 2 / rows) return;
  grid.strand_steps = grid.axes[1].radix.value / strands;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
