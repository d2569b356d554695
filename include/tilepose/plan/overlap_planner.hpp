// How far a launch overlaps the kernels before and after it. kernel/dependent_launch.hpp has the picture.
#pragma once

#include "tilepose/plan/launch_plan.hpp"
#include "tilepose/plan/tensor_size.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

inline overlap_plan plan_overlap(const move_problem& problem, const launch_plan& plan, kernel_kind kind,
                                 const tuning& aim) {
  overlap_plan overlap;
  // The tile kernel can run at the speed of the cache. Where its tensors only just fit there, overlap costs it more
  // than it saves.
  if (kind == kernel_kind::tile && is_nearly_large(problem, aim)) return overlap;

  overlap.first_signalling_block =
      static_cast<std::uint32_t>(greater(plan.blocks - aim.signalling_threads / plan.threads, 0));
  const byte_range input = problem.in_range(0);
  const auto reach = static_cast<std::int64_t>(input.end - input.begin);
  if (reach / 2 > problem.elements() * problem.in_bytes) return overlap;  // most of its lines are not needed
  overlap.input_start = static_cast<std::int64_t>(input.begin);
  overlap.early_lines = static_cast<std::uint32_t>(lesser(reach, aim.early_bytes)) / early_start::line_bytes;
  return overlap;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
