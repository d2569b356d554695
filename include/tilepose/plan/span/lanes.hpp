// Step 4 of a span plan, the lanes: which threads write which vectors, and with which gather.
#pragma once

#include "tilepose/kernel/span/gathers.hpp"
#include "tilepose/plan/span/staging.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

struct span_lanes {
  axis_list across;  // the axes that number the spans
  int spans = 1;
  int period = 1;
  int period_step = 0;
  int group_lanes = 1;
  int spread_shift = 0;
  bool rotates = false;
  int lane_stride = 0;  // in shared memory, between the vectors of neighbouring lanes
};

/// Along the first axis of a span that one vector does not cover.
inline int staged_distance_of_vectors(const move_problem& problem, const axis_list& along,
                                      const span_staging& staging) {
  int i = 0;
  while (i + 1 < along.count && problem.axes[along.axes[i + 1]].out_stride <= chunk_bytes) ++i;
  const int k = along.axes[i];
  return staging.strides[k] * (chunk_bytes / alignment_of(problem.axes[k].out_stride, chunk_bytes));
}

inline span_lanes assign_lanes(const move_problem& problem, const span_box& box, const span_seams& seams,
                               const span_staging& staging, const span_target& target) {
  constexpr int turn_lanes = rotated_gather<linear_gather>::lanes_per_turn;
  constexpr int all_turns = turn_lanes * rotated_gather<linear_gather>::words;
  const int last = seams.along.last();
  const auto period_bytes = static_cast<int>(problem.axes[last].out_stride);
  span_lanes lanes{box.across(seams.along)};
  for (const int k : lanes.across) lanes.spans *= box.steps[k];
  lanes.period = period_bytes / problem.out_bytes;
  lanes.period_step = staging.strides[last];
  lanes.lane_stride = staged_distance_of_vectors(problem, seams.along, staging);
  lanes.rotates =
      target.kernel.can_rotate && lanes.period == 1 && step_suits_rotation(lanes.period_step, problem.in_bytes);

  // The swizzle keeps eight lanes of a span apart. With small elements, more of them share banks unless they rotate.
  int group = target.aim.span_lanes;
  if (problem.in_bytes < bank_bytes) group = lanes.rotates ? all_turns : lesser(group, turn_lanes);
  const int vectors = greater(period_bytes * box.steps[last] / chunk_bytes, 1);
  while (group > 1 && ((vectors + group - 1) & -group) * 4 > vectors * 5) group /= 2;  // at most a fifth may idle
  lanes.group_lanes = group;

  // One long span that takes an element from each of many runs: a warp's four groups are spread so that they read
  // different words of each run, and so different banks.
  const int fastest = seams.along.axes[0];
  if (target.kernel.can_rotate && lanes.spans == 1 && group == turn_lanes && lanes.period > 1 &&
      !staging.along.has(fastest)) {
    lanes.spread_shift = floor_log2(lesser(box.steps[fastest] / all_turns, 16) | 1);
  }
  return lanes;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
