// Plans for the direct kernel, which takes any problem.
#pragma once

#include "tilepose/plan/split.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Calls visit(axis) for each axis of the threads' walk, fastest first. As a rule that is the output's order. But where
/// rows shorter than a cache line stay rows, a warp would read each from another line. There the walk takes enough
/// rows to fill one line of the output, then the axis that continues the input's rows, then the rest.
template <class Visit>
void each_walk_axis(const move_problem& problem, int line_bytes, Visit visit) {
  int along_input = 0;
  std::int64_t steps = 1;
  if (problem.rank > 2 && problem.rank < outer_axes::capacity && problem.axes[0].in_stride == problem.in_bytes &&
      problem.padded_axis() < 0) {
    const std::int64_t row_bytes = problem.axes[0].extent * problem.in_bytes;
    for (int k = 2; k < problem.rank; ++k) along_input = problem.axes[k].in_stride == row_bytes ? k : along_input;
    if (along_input > 0 && row_bytes >= widest_access && 2 * row_bytes <= line_bytes)
      steps = divide_up<std::int64_t>(line_bytes, row_bytes);
    while (problem.axes[1].extent % steps != 0) --steps;
  }
  for (int k = 0; k < problem.rank; ++k) {
    const move_axis& axis = problem.axes[k];
    if (steps > 1 && k == 1) {
      const std::int64_t rest = axis.extent / steps;
      visit(move_axis{steps, steps, axis.in_stride, axis.out_stride, axis.index_step});
      visit(problem.axes[along_input]);
      if (rest > 1)
        visit(move_axis{rest, rest, steps * axis.in_stride, steps * axis.out_stride, steps * axis.index_step});
    } else if (steps == 1 || k != along_input) {
      visit(axis);
    }
  }
}

inline launch_plan plan_direct(const move_problem& problem, int kernel, const plan_options& options) {
  const std::int64_t elements = problem.elements();
  const std::int64_t blocks = divide_up(elements, direct_threads * direct_items(problem.in_bytes));
  const bool fits_kernel = problem.rank <= outer_axes::capacity && elements <= max_grid_x;
  launch_plan plan =
      fits_kernel ? launch_or_split(problem, kernel, blocks, direct_threads, options) : launch_plan(halve(problem));
  if (plan.is_split()) return plan;
  direct_launch& direct = plan.direct;
  direct.plan.elements = static_cast<std::uint32_t>(elements);
  direct.coordinates = {problem.index_origin, {}, -1, 0};
  int count = 0;
  each_walk_axis(problem, options.memory().line_bytes, [&](const move_axis& axis) {
    const int k = count++;
    direct.plan.walk.axes[k] = {fast_divisor::of(axis.extent), axis.in_stride, axis.out_stride};
    direct.coordinates.index_steps[k] = axis.index_step;
    if (!axis.padded()) return;
    direct.coordinates.padded_axis = k;
    direct.coordinates.in_extent = static_cast<std::uint32_t>(axis.in_extent);
  });
  direct.plan.walk.resize(count);
  return plan;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
