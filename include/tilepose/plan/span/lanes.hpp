// Step 4 of a span plan, the lanes: which threads write which vectors, and with which gather.
#pragma once

#include "tilepose/kernel/span/gathers.hpp"
#include "tilepose/plan/span/columns.hpp"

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
  bool shuffles = false;  // the slots of the span table
  int lane_stride = 0;    // in shared memory, between the vectors of neighbouring lanes
};

/// Along the first axis of a span that one vector does not cover.
inline int staged_distance_of_vectors(const move_problem& problem, const axis_list& along,
                                      const span_staging& staging) {
  int i = 0;
  while (i + 1 < along.count && problem.axes[along.axes[i + 1]].out_stride <= chunk_bytes) ++i;
  const int k = along.axes[i];
  return staging.strides[k] * (chunk_bytes / alignment_of(problem.axes[k].out_stride, chunk_bytes));
}

/// Every span, each with as many lanes, up to `most`, as leave at most a fifth of them idle.
inline span_lanes lanes_for_spans(const move_problem& problem, const span_box& box, const span_seams& seams, int most) {
  span_lanes lanes{box.across(seams.along)};
  for (const int k : lanes.across) lanes.spans *= box.steps[k];
  const int last = seams.along.last();
  const int vectors = greater(static_cast<int>(problem.axes[last].out_stride) * box.steps[last] / chunk_bytes, 1);
  while (most > 1 && ((vectors + most - 1) & -most) * 4 > vectors * 5) most /= 2;
  lanes.group_lanes = most;
  return lanes;
}

/// For the byte kernel. Its swizzle keeps apart the threads that stage neighbouring patches.
inline span_lanes assign_lanes(const move_problem& problem, const span_box& box, const span_seams& seams,
                               const column_staging& columns, const span_target& target) {
  span_lanes lanes = lanes_for_spans(problem, box, seams, target.aim.span_lanes);
  lanes.period = static_cast<int>(problem.axes[seams.along.last()].out_stride);
  lanes.period_step = columns.strides[seams.along.last()];
  lanes.lane_stride = patch_plan::cols * static_cast<int>(columns.patches.pitch);
  return lanes;
}

inline span_lanes assign_lanes(const move_problem& problem, const span_box& box, const span_seams& seams,
                               const span_staging& staging, const span_target& target) {
  constexpr int turn_lanes = rotated_gather<linear_gather>::lanes_per_turn;
  constexpr int all_turns = turn_lanes * rotated_gather<linear_gather>::words;
  const int last = seams.along.last();
  const int period = static_cast<int>(problem.axes[last].out_stride) / problem.out_bytes;
  const bool rotates =
      target.kernel.can_rotate && period == 1 && step_suits_rotation(staging.strides[last], problem.in_bytes);

  // The swizzle keeps eight lanes of a span apart. With small elements, more of them share banks unless they rotate.
  int group = target.aim.span_lanes;
  if (problem.in_bytes < bank_bytes) group = rotates ? all_turns : lesser(group, turn_lanes);
  span_lanes lanes = lanes_for_spans(problem, box, seams, group);
  lanes.period = period;
  lanes.period_step = staging.strides[last];
  lanes.rotates = rotates;
  lanes.shuffles = target.kernel.can_rotate && problem.in_bytes == 1 && period == 1 && !rotates && seams.unaligned;
  lanes.lane_stride = staged_distance_of_vectors(problem, seams.along, staging);

  // One long span that takes an element from each of many runs: a warp's four groups are spread so that they read
  // different words of each run, and so different banks.
  const int fastest = seams.along.axes[0];
  if (target.kernel.can_rotate && lanes.spans == 1 && lanes.group_lanes == turn_lanes && lanes.period > 1 &&
      !staging.along.has(fastest)) {
    lanes.spread_shift = floor_log2(lesser(box.steps[fastest] / all_turns, 16) | 1);
  }
  return lanes;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
