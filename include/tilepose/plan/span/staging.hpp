// Step 3 of a span plan, the staging: where the runs lie in shared memory.
#pragma once

#include "tilepose/plan/span/seams.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

struct span_staging {
  axis_list along;   // the axes along a run
  axis_list across;  // those that number the runs
  int chunks_per_run = 1;
  int runs = 1;
  int origin = 0;                       // the room before the first element, for axes that run backwards
  int bytes = 0;                        // of shared memory
  int padding_bytes = 0;                // padding is never staged, but its offsets go on for this much more
  int strides[move_problem::max_axes];  // in shared memory, of each axis of the box
};

inline span_staging stage_runs(const move_problem& problem, const span_box& box, const span_seams& seams,
                               const span_target& target) {
  const auto steps_of = [&](int k) { return staged_steps(problem, box, seams, k); };
  const int sector_bytes = target.memory.sector_bytes;
  span_staging staging;
  staging.along = box.along_runs(problem);
  staging.across = box.across(staging.along);

  int run_bytes = problem.in_bytes;
  int lead = 0;
  for (const int k : staging.along) {
    const int stride = staging.strides[k] = static_cast<int>(problem.axes[k].in_stride);
    run_bytes += (steps_of(k) - 1) * magnitude(stride);
    lead += (steps_of(k) - 1) * greater(-stride, 0);
  }
  const std::uint64_t starts = run_starts(problem, box);
  const int alignment = alignment_of(starts, chunk_bytes);
  const int footprint = run_footprint(run_bytes, alignment);
  staging.chunks_per_run = static_cast<int>(chunks_of_run(run_bytes, alignment));
  staging.bytes = footprint;
  for (const int k : staging.across) {
    staging.strides[k] = target.any_pitch ? staging.bytes + sector_bytes - alignment
                                          : staged_stride(staging.bytes, problem.axes[k].in_stride, sector_bytes);
    staging.bytes += (steps_of(k) - 1) * staging.strides[k];
    staging.runs *= steps_of(k);
  }

  if (seams.most_runs < staging.runs) {
    staging.runs = seams.most_runs;
    staging.bytes = footprint;
    int last_run = staging.runs - 1;
    for (const int k : staging.across) {
      staging.bytes += last_run % steps_of(k) * staging.strides[k];
      last_run /= steps_of(k);
    }
  }
  staging.bytes += sector_bytes - alignment_of(starts, sector_bytes);  // the first run starts inside a sector
  const int k = problem.padded_axis();
  const int padding =
      k < 0 ? 0 : static_cast<int>(problem.axes[k].extent - problem.axes[k].in_extent) * staging.strides[k];
  staging.padding_bytes = greater(padding, 0);
  staging.origin = round_up(lead + greater(-padding, 0), sector_bytes);
  staging.bytes += staging.origin - lead;
  return staging;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
