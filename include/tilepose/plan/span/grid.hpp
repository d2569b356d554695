// Step 5 of a span plan, the grid: the order in which blocks visit their tiles, and the threads of a block.
#pragma once

#include "tilepose/plan/span/lanes.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

struct span_grid {
  struct axis {
    int number;
    std::int64_t parts;
  };

  std::int64_t blocks = 1;
  int threads = 0;
  int count = 0;
  axis axes[move_problem::max_axes];  // those that the box does not have whole, fastest first

  [[nodiscard]] bool fits_kernel() const { return count <= outer_axes::capacity && blocks <= max_grid_x; }
};

/// Blocks that run together should touch memory that lies together, so the shortest step comes first. A step in the
/// input counts as `input_bias` times as long as it is.
inline span_grid order_by_step(const move_problem& problem, const span_box& box, int input_bias) {
  span_grid grid;
  std::int64_t lengths[move_problem::max_axes];
  for (int k = 0; k < problem.rank; ++k) {
    if (box.whole[k]) continue;
    const move_axis& axis = problem.axes[k];
    const std::int64_t parts = box.steps[k] == 1 ? axis.extent : divide_up(axis.extent, box.steps[k]);
    const std::int64_t in_length = axis.in_stride == 0 ? INT64_MAX : magnitude(axis.in_stride) * input_bias;
    const std::int64_t length = box.steps[k] * lesser(magnitude(axis.out_stride), in_length);
    int at = grid.count++;
    for (; at > 0 && lengths[at - 1] > length; --at) {
      lengths[at] = lengths[at - 1];
      grid.axes[at] = grid.axes[at - 1];
    }
    lengths[at] = length;
    grid.axes[at] = {k, parts};
    grid.blocks *= parts;
  }
  return grid;
}

/// A line that two tiles share is read from memory twice, unless the second comes while the cache still has it. So
/// axis k, which continues the runs, moves forward until no more than `most_blocks` pass between its steps.
inline void keep_in_cache(span_grid& grid, int k, std::int64_t most_blocks) {
  std::int64_t between = 1;
  int at = 0;
  for (; grid.axes[at].number != k; ++at) between *= grid.axes[at].parts;
  const span_grid::axis moved = grid.axes[at];
  for (; at > 0 && between > most_blocks && between > moved.parts; --at) {
    between /= grid.axes[at - 1].parts;
    grid.axes[at] = grid.axes[at - 1];
    grid.axes[at - 1] = moved;
  }
}

/// Every warp repeats the block's set-up. So a thread gets more of the tile where that set-up is long, where bytes
/// make instructions scarce, and where much of the tile is padding or repeats.
inline int threads_for(const move_problem& problem, const span_box& box, bool long_set_up, bool tabled,
                       const tuning& aim) {
  int percent = long_set_up || (problem.in_bytes == 1 && tabled) ? 200 : problem.in_bytes == 1 ? 150 : 100;
  if (problem.padded_axis() >= 0) {
    percent *= 4;
  } else if (box.reads < box.elements) {
    percent = greater(3 * percent / 2, problem.in_bytes == 2 ? 250 : 200);
  }
  const int tile_bytes = (box.in_bytes() + box.elements * problem.out_bytes) / 2;
  const int thread_bytes = divide_up(aim.span_thread_bytes * percent, 100);
  return lesser(round_up(divide_up(tile_bytes, thread_bytes), max_wave_size), aim.span_threads);
}

inline span_grid order_blocks(const move_problem& problem, const span_box& box, const span_lanes& lanes,
                              const span_target& target) {
  constexpr int output_only = 1 << 16;
  constexpr int long_period = 512;
  const int line_bytes = target.memory.line_bytes;
  const int last = box.along(box.input).last();
  const bool runs_share_lines = box.steps[last] * magnitude(problem.axes[last].in_stride) < 2 * line_bytes ||
                                (run_starts(problem, box) & (line_bytes - 1)) != 0;
  span_grid grid = order_by_step(problem, box, runs_share_lines ? target.aim.span_order_bias : output_only);
  const int cached_blocks = target.aim.span_reuse_bytes / greater(box.in_bytes(), box.elements * problem.in_bytes);
  if (const int next = box.frontier(box.input); runs_share_lines && next >= 0) keep_in_cache(grid, next, cached_blocks);
  for (int k = 0; k < problem.rank; ++k) {
    if (problem.axes[k].in_stride == 0 && !box.whole[k]) keep_in_cache(grid, k, cached_blocks);
  }
  const bool long_set_up = grid.count > 2 * outer_axes::unrolled || lanes.period > long_period;
  grid.threads = threads_for(problem, box, long_set_up, lanes.period > 1, target.aim);
  return grid;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
