// Before the steps of a span plan: a broadcast is gathered for half of its repeats, and each vector is written twice.
#pragma once

#include "tilepose/core/maybe.hpp"
#include "tilepose/plan/tensor_size.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

struct echoed_half {
  move_problem half;
  std::int64_t echo;  // from each of its output bytes to that of the other half
};

/// The halves must have the same alignment. So they may overlap a little, and then write the same bytes twice. An axis
/// with short steps is left alone unless it is the last: a span runs through it, and would be cut short.
inline maybe<echoed_half> halve_repeats(const move_problem& problem, const tuning& aim) {
  constexpr int long_step = 512;
  constexpr int steps_per_overlap = 25;
  if (size_of(problem, aim) != tensor_size::large) return {};
  for (int k = problem.rank - 1; k >= 0; --k) {
    const move_axis& axis = problem.axes[k];
    if (axis.in_stride != 0 || (k + 1 < problem.rank && axis.out_stride < long_step)) continue;
    const int period = aim.span_seam_bytes / alignment_of(axis.out_stride, aim.span_seam_bytes);
    const std::int64_t apart = axis.extent / (2 * period) * period;
    const std::int64_t steps = axis.extent - apart;
    if (steps - apart <= steps / steps_per_overlap)
      return echoed_half{problem.slice(k, 0, steps), apart * axis.out_stride};
  }
  return {};
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
