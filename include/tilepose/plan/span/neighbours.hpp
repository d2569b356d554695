// The axes along which a problem's elements are neighbours: those that a span can cover, and those that a run can.
#pragma once

#include "tilepose/kernel/span/span_plan.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Some axes of a problem, by number.
struct axis_list {
  int count = 0;
  int axes[span_plan::max_box_axes] = {};

  [[nodiscard]] const int* begin() const { return axes; }
  [[nodiscard]] const int* end() const { return axes + count; }
  [[nodiscard]] int last() const { return axes[count - 1]; }
  void push_back(int k) { axes[count++] = k; }

  [[nodiscard]] bool has(int k) const {
    for (const int axis : *this) {
      if (axis == k) return true;
    }
    return false;
  }

  [[nodiscard]] axis_list first(int how_many) const {
    axis_list some = *this;
    some.count = how_many;
    return some;
  }
};

/// The axes that follow each other in the output without a gap, fastest first, as far as `longest` elements.
inline axis_list contiguous_in_output(const move_problem& problem, std::int64_t longest) {
  axis_list found;
  std::int64_t bytes = problem.out_bytes;
  for (int k = 0; k < problem.rank && found.count < span_plan::max_box_axes; ++k) {
    if (problem.axes[k].out_stride != bytes || bytes > longest * problem.out_bytes) break;
    found.push_back(k);
    bytes *= problem.axes[k].extent;
  }
  return found;
}

/// A run covers any gap in the input that is shorter than this, since memory would fetch it anyway.
inline constexpr int least_skipped_gap = 32;

/// The axes that a run can cover, shortest step first. They may run backwards, overlap, or leave short gaps.
struct input_chain {
  static constexpr int density_unit = 16;

  explicit input_chain(const move_problem& problem)
      : reach(problem.in_bytes), density(density_unit * problem.in_bytes) {
    constexpr std::int64_t telling_bytes = 256;  // gaps further apart than this hardly count
    for (std::int64_t elements = 1; axes.count < span_plan::max_box_axes && reach <= max_staged;) {
      int next = -1;
      std::int64_t step = reach + least_skipped_gap;
      for (int k = 0; k < problem.rank; ++k) {
        const std::int64_t own = magnitude(problem.axes[k].in_stride);
        if (own == 0 || own >= step || axes.has(k)) continue;
        next = k;
        step = own;
      }
      if (next < 0) break;
      axes.push_back(next);
      if (reach < telling_bytes && step > elements * problem.in_bytes)
        density = static_cast<int>(density_unit * step / elements);
      if (reach < telling_bytes) elements *= lesser(problem.axes[next].in_extent, telling_bytes);
      elements = lesser(elements, max_staged);
      reach += (problem.axes[next].in_extent - 1) * step;
    }
  }

  axis_list axes;
  std::int64_t reach;  // in bytes
  int density;         // the bytes that so many elements take, with their gaps
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
