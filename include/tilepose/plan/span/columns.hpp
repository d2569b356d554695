// A step that only the byte kernel's plans have: where the columns lie that take the place of the staged runs.
// kernel/span/byte_kernel.hpp explains the terms.
#pragma once

#include "tilepose/kernel/span/byte_kernel.hpp"
#include "tilepose/plan/span/staging.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// The axes along which a box's input bytes are neighbours, up to the first that is within a span's period.
inline axis_list column_axes(const move_problem& problem, const span_box& box, const span_seams& seams) {
  const axis_list rows = seams.along.first(seams.along.count - 1);
  axis_list found;
  std::int64_t width = 1;
  for (const int k : box.along(box.input)) {
    if (problem.axes[k].in_stride != width || rows.has(k)) break;
    found.push_back(k);
    width *= box.steps[k];
  }
  return found;
}

/// Whether the box is one matrix, with a column for each period of each span.
inline bool is_matrix(const move_problem& problem, const span_box& box, const span_seams& seams) {
  const axis_list cols = column_axes(problem, box, seams);
  for (const int k : box.across(seams.along)) {
    if (!cols.has(k)) return false;
  }
  return cols.has(seams.along.last());
}

/// The box is such a matrix, and has no halo.
struct column_staging {
  column_staging(const move_problem& problem, const span_box& box, const span_seams& seams, const span_staging& runs) {
    const int last = seams.along.last();
    const auto period = static_cast<int>(problem.axes[last].out_stride);
    const int overhang = chunk_bytes - (seams.unaligned ? 1 : alignment_of(period, chunk_bytes));
    const int pitch = round_up(period + overhang, patch_plan::rows);
    int width = 1;
    for (const int k : column_axes(problem, box, seams)) {
      strides[k] = pitch * width;
      width *= box.steps[k];
    }
    patches = {short_divisor::of(divide_up(width, patch_plan::per_thread * patch_plan::cols)),
               static_cast<std::uint32_t>(pitch)};

    // Reads go past the end of both: by the last overhang and the spare columns, and by a vector's second chunk.
    const auto columns = static_cast<int>(patches.columns());
    const int past_runs = (pitch - 1) / period * runs.strides[last] + columns - width + bank_bytes;
    bytes = greater(runs.bytes + past_runs, pitch * columns + chunk_bytes);
  }

  patch_plan patches{};
  int bytes;                            // of shared memory, for the runs and then for the columns
  int strides[move_problem::max_axes];  // of each axis that numbers the columns
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
