// Plans for the direct kernel, which takes any problem.
#pragma once

#include "tilepose/plan/split.hpp"
#include "tilepose/plan/tensor_size.hpp"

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

/// Gives each thread up to `items` steps of one axis of the walk, which is not the padded one. They are successive
/// where they continue the input's rows or repeat the input, which makes the reads longer or fewer, unless a warp's
/// writes would then thin out. Otherwise they lie far apart on the slowest axis.
inline void deal_items(direct_launch& launch, const move_problem& problem, std::uint32_t items, int sector_bytes) {
  direct_plan<outer_axes>& plan = launch.plan;
  direct_coordinates& coordinates = launch.coordinates;
  const bool has_rows = problem.axes[0].in_stride == problem.in_bytes;
  const std::int64_t row_bytes = has_rows ? problem.axes[0].extent * problem.in_bytes : 0;
  int chosen = -1;
  bool successive = false;
  for (int k = 0; k < plan.walk.count && !successive; ++k) {
    if (k == coordinates.padded_axis) continue;
    const walk_axis<std::int64_t>& axis = plan.walk.axes[chosen = k];
    const bool few_idle = axis.radix.value % items == 0 || axis.radix.value > 4 * items;
    const bool writes_apart = k > 0 && magnitude(axis.out_step) >= 2 * sector_bytes;
    successive = writes_apart && few_idle && (axis.in_step == row_bytes || axis.in_step == 0);
  }
  if (chosen < 0) return;
  walk_axis<std::int64_t>& axis = plan.walk.axes[chosen];
  const std::uint32_t extent = axis.radix.value;
  std::uint32_t digits = divide_up(extent, items);
  if (chosen == 0) digits = round_up(digits, max_wave_size);  // keeps the alignment
  if (digits >= extent) return;
  const std::uint32_t per_digit = successive ? items : 1;
  const std::uint32_t apart = successive ? 1 : digits;
  plan.items = {chosen, extent, per_digit, apart, apart * axis.in_step, apart * axis.out_step};
  plan.threads = plan.threads / extent * digits;
  coordinates.index_item_step = apart * coordinates.index_steps[chosen];
  coordinates.index_steps[chosen] *= per_digit;
  axis = {compact_divisor::of(digits), per_digit * axis.in_step, per_digit * axis.out_step};
}

inline launch_plan plan_direct(const move_problem& problem, int kernel, int items, const plan_options& options) {
  if (problem.rank > outer_axes::capacity || problem.elements() > max_grid_x) return launch_plan(halve(problem));
  launch_plan launch(problem, kernel, 0, direct_threads);
  direct_plan<outer_axes>& plan = launch.direct.plan;
  direct_coordinates& coordinates = launch.direct.coordinates;
  plan.threads = static_cast<std::uint32_t>(problem.elements());
  const std::int64_t row_bytes = problem.contiguous_out_bytes();
  plan.prefetches_output = row_bytes > problem.out_bytes && row_bytes < options.memory().sector_bytes;
  plan.items = {-1, 1, 0, 1, 0, 0};
  coordinates = {problem.index_origin, 0, {}, -1, 0};
  int count = 0;
  each_walk_axis(problem, options.memory().line_bytes, [&](const move_axis& axis) {
    const int k = count++;
    plan.walk.axes[k] = {compact_divisor::of(axis.extent), axis.in_stride, axis.out_stride};
    coordinates.index_steps[k] = axis.index_step;
    if (axis.padded()) {
      coordinates.padded_axis = k;
      coordinates.in_extent = static_cast<std::uint32_t>(axis.in_extent);
    }
  });
  plan.walk.resize(count);
  // Narrow elements of a small tensor get a thread each, which makes the shortest way.
  if (count > 0 && (problem.in_bytes == widest_access || !is_nearly_small(problem, options.aim)))
    deal_items(launch.direct, problem, items, options.memory().sector_bytes);
  launch.blocks = divide_up(plan.threads, direct_threads);
  return fits_one_launch(launch.blocks, direct_threads, options) ? launch : launch_plan(halve(problem));
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
