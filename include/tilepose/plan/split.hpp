// Where to cut a problem that is too large for one launch.
#pragma once

#include "tilepose/plan/launch_plan.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Halves the axis whose halves lie furthest apart on both sides, which leaves the tiles as they were.
inline split_point halve(const move_problem& problem) {
  split_point best{};
  std::int64_t furthest = -1;
  for (int k = 0; k < problem.rank; ++k) {
    const move_axis& axis = problem.axes[k];
    const std::int64_t distance = lesser(magnitude(axis.in_stride), magnitude(axis.out_stride)) * axis.extent;
    if (axis.extent == 1 || distance < furthest) continue;
    furthest = distance;
    best = {k, std::int64_t{1} << floor_log2(axis.extent - 1)};  // a power of two keeps the alignment
  }
  return best;
}

inline bool fits_one_launch(std::int64_t blocks, int threads, const plan_options& options) {
  return blocks <= lesser(options.max_blocks, max_blocks(threads));
}

/// A launch for the caller to fill in, or a split if the grid is too large for one.
inline launch_plan launch_or_split(const move_problem& problem, int kernel, std::int64_t blocks, int threads,
                                   const plan_options& options) {
  if (!fits_one_launch(blocks, threads, options)) return launch_plan(halve(problem));
  return {problem, kernel, blocks, threads};
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
