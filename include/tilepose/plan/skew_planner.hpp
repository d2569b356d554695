// Blocks that follow the output read the same few columns of many rows together. At some pitches, memory is slow at
// that.
#pragma once

#include "tilepose/kernel/axis_walk.hpp"
#include "tilepose/plan/tuning.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// If the `rows` of the grid's first axis hardly drift against the slow pitch, spreads them along its second axis.
inline void skew_at_slow_pitch(outer_axes& grid, std::int64_t rows, std::int64_t pitch, const tuning& aim) {
  const std::int64_t slow = aim.slow_pitch_bytes;
  if (slow == 0 || 2 * magnitude(pitch) < slow) return;
  const std::int64_t past = magnitude(pitch) % slow;
  if (lesser(past, slow - past) > slow / 2 / rows) return;
  grid.skew = grid.axes[1].radix.value / outer_axes::bands;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
