// How far a launch overlaps the kernels before and after it. kernel/dependent_launch.hpp has the picture.
#pragma once

#include "tilepose/plan/launch_plan.hpp"
#include "tilepose/plan/tensor_size.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// `reach` is how many bytes from the input's start are worth prefetching.
inline overlap_plan plan_early_start(std::int64_t reach, std::int64_t blocks, int threads, const tuning& aim) {
  return {0, static_cast<std::uint32_t>(lesser(reach, aim.early_bytes)) / early_start::line_bytes,
          static_cast<std::uint32_t>(greater(blocks - aim.signalling_threads / threads, 0))};
}

inline overlap_plan plan_overlap(const move_problem& problem, const launch_plan& plan, kernel_kind kind,
                                 const tuning& aim) {
  // The tile kernel can run at the speed of the cache. Where its tensors only just fit there, overlap costs it more
  // than it saves.
  if (kind == kernel_kind::tile && is_nearly_large(problem, aim)) return {};

  const byte_range input = problem.in_range(0);
  const auto reach = static_cast<std::int64_t>(input.end - input.begin);
  const bool is_sparse = reach / 2 > problem.elements() * problem.in_bytes;  // most of its lines are not needed
  overlap_plan overlap = plan_early_start(is_sparse ? 0 : reach, plan.blocks, plan.threads, aim);
  if (!is_sparse) overlap.input_start = static_cast<std::int64_t>(input.begin);
  return overlap;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
