// Whether strided tensors share a byte. Views that only interleave, like two column ranges of a matrix, do not.
#pragma once

#include "tilepose/core/checks.hpp"
#include "tilepose/core/move_problem.hpp"
#include "tilepose/core/step_sums.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

inline constexpr int overlap_search_budget = 100000;

constexpr const char* overlap_verdict(int budget) { return budget < 0 ? "may overlap" : "overlaps"; }

/// The message gives strides in units of `stride_bytes`, as the caller did.
inline status check_output_is_distinct(const move_problem& problem, std::int64_t stride_bytes,
                                       const char* name = "out") {
  int budget = overlap_search_budget;
  std::int64_t below = 0;  // how far the axes with smaller strides reach
  for (int k = 0; k < problem.rank; ++k) {
    const std::int64_t stride = magnitude(problem.axes[k].out_stride);
    const std::int64_t extent = problem.axes[k].extent;
    if (extent > 1 && stride < below + problem.out_bytes) {
      // Do one or more steps of this axis come within an element of any steps, forwards or backwards, of those axes?
      step_sums sums;
      sums.allow(stride, extent - 2);
      for (int i = 0; i < k; ++i) sums.allow(problem.axes[i].out_stride, 2 * (problem.axes[i].extent - 1));
      if (sums.may_reach(below - stride - problem.out_bytes + 1, below - stride + problem.out_bytes - 1, budget)) {
        return failure(status_code::output_overlaps_itself,
                       "%s %s itself along the axis with extent %lld and stride %lld", name, overlap_verdict(budget),
                       printable(extent), printable(problem.axes[k].out_stride / stride_bytes));
      }
    }
    below += stride * (extent - 1);
  }
  return {};
}

inline status check_buffers_are_apart(const move_problem& problem, const void* input, const void* output,
                                      const char* in_name = "in", const char* out_name = "out") {
  const byte_range in = problem.in_range(base_of(input));
  const byte_range out = problem.out_range(base_of(output));
  if (!in.meets(out)) return {};
  // Count up from the input's first byte and down from the output's last element, until the two meet.
  step_sums sums;
  for (const move_axis& axis : problem) {
    sums.allow(axis.in_stride, axis.in_extent - 1);
    sums.allow(axis.out_stride, axis.extent - 1);
  }
  const auto distance = static_cast<std::int64_t>(out.end - problem.out_bytes - in.begin);
  int budget = overlap_search_budget;
  if (!sums.may_reach(distance - problem.in_bytes + 1, distance + problem.out_bytes - 1, budget)) return {};
  return failure(status_code::buffers_overlap, "%s %s %s (they are at %p and %p); this call does not work in place",
                 in_name, overlap_verdict(budget), out_name, input, output);
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
