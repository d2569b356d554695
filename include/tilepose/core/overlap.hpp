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

/// For two tensors whose ranges meet, and all of whose steps `sums` allows: null if they share no byte, or else the
/// words for a message. It counts up from the first one's lowest byte and down from the second one's highest element.
inline const char* clash_within(step_sums& sums, const byte_range& first, std::int64_t first_element_bytes,
                                const byte_range& second, std::int64_t second_element_bytes) {
  const auto distance = static_cast<std::int64_t>(second.end - second_element_bytes - first.begin);
  int budget = overlap_search_budget;
  const bool meet = sums.may_reach(distance - first_element_bytes + 1, distance + second_element_bytes - 1, budget);
  return meet ? overlap_verdict(budget) : nullptr;
}

inline status check_buffers_are_apart(const move_problem& problem, const void* input, const void* output,
                                      const char* in_name = "in", const char* out_name = "out") {
  const byte_range in = problem.in_range(base_of(input));
  const byte_range out = problem.out_range(base_of(output));
  if (!in.meets(out)) return {};
  step_sums sums;
  for (const move_axis& axis : problem) {
    sums.allow(axis.in_stride, axis.in_extent - 1);
    sums.allow(axis.out_stride, axis.extent - 1);
  }
  const char* const verdict = clash_within(sums, in, problem.in_bytes, out, problem.out_bytes);
  if (verdict == nullptr) return {};
  return failure(status_code::buffers_overlap, "%s %s %s (they are at %p and %p); this call does not work in place",
                 in_name, verdict, out_name, input, output);
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
