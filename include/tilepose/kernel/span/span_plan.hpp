// What the planner tells the span kernel.
#pragma once

#include "tilepose/kernel/axis_walk.hpp"
#include "tilepose/kernel/span/tables.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

inline constexpr int max_span_threads = 512;

/// An axis of which a tile has only a part. A tile has at most two, and the last part of each may be shorter.
struct tile_cut {
  digit_selector part;  // of the block's number
  std::uint32_t steps;
  std::uint32_t last_steps;
  std::uint32_t halo_steps;
  std::int32_t run_step;  // in bytes, if it lengthens the runs
  enum { lengthens_runs, adds_runs } on_input;
  enum { lengthens_spans, adds_spans } on_output;
};

/// Entries `first` up to, but without, `last` of a span_plan's tile axes.
struct tile_axis_range {
  int first, last;
};

/// These are narrow to leave room for an operation in the kernel's arguments. A kernel reads them with whole_words().
struct alignas(4) span_counts {
  std::uint16_t most_runs;  // a halo may need only the first runs of its step
  bool unaligned_spans;
  std::uint8_t cuts;
  std::uint8_t runs_end, spans_end, along_end;
};

struct span_plan {
  /// The most axes of a tile. Each is listed up to twice: once for the input and once for the output.
  static constexpr int max_box_axes = 14;
  static constexpr int max_tile_axes = 2 * max_box_axes;
  /// Of a braided grid. With more, too much passes through the cache between two tiles that share lines.
  static constexpr std::uint32_t strands = 2;

  tile_sizes uncut;  // of a tile whose cut axes have one step each
  span_layout layout;
  span_counts counts;
  tile_cut cuts[2];
  outer_axes grid;
  short_divisor tile_radices[max_tile_axes];
  tile_offset tile_steps[max_tile_axes];

  // The tile axes are those that number the runs, then those that number the spans, then those along a span.
  [[nodiscard]] TILEPOSE_HOST_DEVICE tile_axis_range run_axes() const { return {0, whole_words(counts).runs_end}; }
  [[nodiscard]] TILEPOSE_HOST_DEVICE tile_axis_range span_axes() const {
    return {whole_words(counts).runs_end, whole_words(counts).spans_end};
  }
  [[nodiscard]] TILEPOSE_HOST_DEVICE tile_axis_range along_axes() const {
    return {whole_words(counts).spans_end, whole_words(counts).along_end};
  }

  /// Splits `n` into a digit for each of these axes, and adds up step_of(axis) * digit. The last digit has no limit.
  template <class StepOf>
  TILEPOSE_HOST_DEVICE auto sum_of_steps(tile_axis_range axes, std::uint32_t n, StepOf step_of) const {
    decltype(step_of(0)) sum{};
    if (axes.first == axes.last) return sum;
    TILEPOSE_DETAIL_NO_UNROLL
    for (int k = axes.first; k < axes.last - 1; ++k) sum = sum + step_of(k) * tile_radices[k].take_digit(n);
    return sum + step_of(axes.last - 1) * n;
  }

  /// Where run or span number `n` starts, from the tile's first element.
  [[nodiscard]] TILEPOSE_HOST_DEVICE tile_offset start_of(tile_axis_range axes, std::uint32_t n) const {
    return sum_of_steps(axes, n, [&](int k) { return tile_steps[k]; });
  }

  /// Where element `n` of a span is staged, from the span's first, modulo 2^32.
  [[nodiscard]] TILEPOSE_HOST_DEVICE std::uint32_t offset_in_span(std::uint32_t n) const {
    return sum_of_steps(along_axes(), n, [&](int k) { return static_cast<std::uint32_t>(tile_steps[k].bits); });
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
