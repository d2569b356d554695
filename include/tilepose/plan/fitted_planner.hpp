// Plans for the fitted kernel.
#pragma once

#include "tilepose/plan/matrix_axes.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// The shorter side of the matrix is cut into equal parts of at most a square's, and the longer one gets what the
/// passes then allow.
struct fitted_tiling {
  fitted_tiling(const move_problem& problem, const matrix_axes& matrices) {
    const std::uint32_t passes = fitted_passes(problem.in_bytes);
    const std::uint32_t square = fitted_threads / (passes == 8 ? 4 : passes == 16 ? 3 : 2);  // the largest that fits
    const bool is_wide = matrices.rows.extent < matrices.cols.extent;
    cut& shorter = is_wide ? down : across;
    shorter = cut::of(lesser(matrices.rows.extent, matrices.cols.extent), square);
    const std::uint32_t along_shorter = fitted_threads / shorter.steps * passes;
    const std::uint32_t along_longer = fitted_threads / divide_up(shorter.steps, passes);
    (is_wide ? across : down) =
        cut::of(greater(matrices.rows.extent, matrices.cols.extent), lesser(along_shorter, along_longer));
  }

  struct cut {
    std::uint32_t tiles, steps;

    static cut of(std::int64_t extent, std::uint32_t most) {
      const auto whole = static_cast<std::uint32_t>(extent);
      const std::uint32_t tiles = divide_up(whole, most);
      return {tiles, divide_up(whole, tiles)};
    }
  };

  cut down{}, across{};
};

inline bool suits_fitted_kernel(const move_problem& problem, const matrix_axes& matrices) {
  constexpr int least_elements = 2 * fitted_threads, least_side = 3;
  return matrices.rows.extent * matrices.cols.extent >= least_elements &&
         lesser(matrices.rows.extent, matrices.cols.extent) >= least_side &&
         suits_short_walk(problem, matrices, fitted_threads);
}

inline launch_plan plan_fitted(const move_problem& problem, const matrix_axes& matrices, int kernel,
                               const plan_options& options) {
  const auto [down, across] = fitted_tiling(problem, matrices);
  launch_plan launch =
      launch_or_split(problem, kernel, matrices.count * down.tiles * across.tiles, fitted_threads, options);
  if (launch.is_split()) return launch;
  const auto side = [](const fitted_tiling::cut& along, std::int64_t length, std::int64_t stride) {
    return fitted_side{short_divisor::of(along.steps), short_divisor::of(fitted_threads / along.steps).multiplier,
                       static_cast<std::uint32_t>(length), static_cast<std::int32_t>(stride)};
  };
  auto& [plan, steps] = launch.fitted;
  plan.loads = side(across, matrices.cols.extent, matrices.rows.in_stride);
  plan.stores = side(down, matrices.rows.extent, matrices.cols.out_stride);
  plan.grid.axes[0] = parts_of_axis(matrices.rows, down.steps, down.tiles);
  plan.grid.axes[1] = parts_of_axis(matrices.cols, across.steps, across.tiles);
  walk_batch(plan.grid, steps, 2, problem, matrices);
  return launch;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
