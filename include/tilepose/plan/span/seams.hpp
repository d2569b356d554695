// Step 2 of a span plan, the seams: what a span is, and where two blocks meet in one.
#pragma once

#include "tilepose/plan/span/box.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

struct span_seams {
  axis_list along;                                   // the axes along a span. Blocks meet on the last
  int seam_bytes = 1;                                // 1 if they meet where the box ends
  int halo_steps = 0;                                // of that last axis
  int most_runs = INT32_MAX;                         // fewer, where the halo needs only the first runs of its step
  bool unaligned = false;                            // a span may start or end inside a vector
  std::int64_t bytes_per_shared_sector = INT64_MAX;  // the distance between sectors that two blocks write
};

/// Spans that follow each other in the output are joined, unless they are long and aligned already: a joined span has
/// a longer period to tabulate. With two cut axes they must be joined, since only one such axis can number the spans.
inline axis_list axes_along_spans(const move_problem& problem, const span_box& box, int seam_bytes) {
  constexpr int long_span = 256;
  const axis_list all = box.along(box.output);
  int cuts = 0;
  std::uint64_t starts = problem.out_start;
  for (int k = 0; k < problem.rank; ++k) {
    cuts += box.is_cut(k) ? 1 : 0;
    starts |= all.has(k) ? 0 : problem.axes[k].out_stride;
  }
  for (int count = 1; count < all.count && cuts < 2; ++count) {
    const std::int64_t bytes = problem.axes[all.axes[count]].out_stride;
    if (bytes >= long_span && ((starts | bytes) & (seam_bytes - 1)) == 0) return all.first(count);
  }
  return all;
}

/// The runs in one step of a span's last axis, if the runs are numbered in the span's own order. Otherwise 0.
inline int runs_in_span_order(const span_box& box, const axis_list& along_runs, const axis_list& along_spans) {
  int runs = along_runs.has(along_spans.last()) ? 0 : 1;
  for (const int k : box.across(along_runs)) {
    runs *= !along_spans.has(k) ? 0 : k == along_spans.last() ? 1 : box.steps[k];
  }
  return runs;
}

/// Where the box cuts a span, both tiles move their edge up to the next seam. For that they stage a halo of a few more
/// steps, unless it would be over half as large as the box.
inline span_seams place_seams(const move_problem& problem, const span_box& box, int seam_bytes,
                              bool may_move_edges = true) {
  span_seams seams{axes_along_spans(problem, box, seam_bytes)};
  const int last = seams.along.last();
  const move_axis& axis = problem.axes[last];
  const int steps = box.steps[last];
  std::uint64_t starts = problem.out_start | steps * axis.out_stride;
  for (int k = 0; k < problem.rank; ++k) starts |= seams.along.has(k) ? 0 : problem.axes[k].out_stride;
  const std::uint64_t edges = starts | axis.extent * axis.out_stride;
  seams.unaligned = edges % chunk_bytes != 0;

  const int longest_move = seam_bytes - alignment_of(starts, seam_bytes);
  const int halo_steps = divide_up(longest_move, static_cast<int>(axis.out_stride));
  // With the runs in the span's order, a halo of n elements needs only n runs, not a whole step.
  const int runs_per_step = runs_in_span_order(box, box.along_runs(problem), seams.along);
  const int halo_elements = longest_move / problem.out_bytes;
  const bool partial = halo_elements < runs_per_step && problem.padded_axis() < 0;
  const bool affordable = partial ? 2 * halo_elements <= runs_per_step * steps : 2 * halo_steps <= steps;
  const bool moves_edges = may_move_edges && box.is_cut(last) && affordable;
  if (moves_edges) {
    seams.seam_bytes = seam_bytes;
    seams.halo_steps = halo_steps;
    if (partial && halo_steps > 0) seams.most_runs = runs_per_step * steps + halo_elements;
  }
  if ((edges & (seam_bytes - 1)) != 0) {
    seams.bytes_per_shared_sector = (moves_edges ? axis.extent : steps) * axis.out_stride;
  }
  return seams;
}

/// How many steps of axis k a tile reads: those of its box and its halo, but no padding.
inline int staged_steps(const move_problem& problem, const span_box& box, const span_seams& seams, int k) {
  const int halo = k == seams.along.last() ? seams.halo_steps : 0;
  return static_cast<int>(lesser(problem.axes[k].in_extent, box.steps[k] + halo));
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
