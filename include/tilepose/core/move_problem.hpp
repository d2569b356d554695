// What every host call comes down to: a set of axes, each with a stride in the input and one in the output.
// It holds no pointer, so one problem stands for all buffers of the same alignment.
#pragma once

#include "tilepose/core/arithmetic.hpp"
#include "tilepose/core/index_list.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

struct move_axis {
  std::int64_t extent;
  std::int64_t in_extent;   // less than `extent` on the one axis that may be padded
  std::int64_t in_stride;   // bytes
  std::int64_t out_stride;  // bytes
  std::int64_t index_step;  // what a step adds to the index that an element operation is given

  [[nodiscard]] constexpr bool padded() const { return in_extent != extent; }
};

using axis_field = std::int64_t move_axis::*;

/// Addresses from `begin` up to, but without, `end`.
struct byte_range {
  std::uintptr_t begin;
  std::uintptr_t end;

  [[nodiscard]] constexpr bool meets(const byte_range& other) const {
    return greater(begin, other.begin) < lesser(end, other.end);
  }
};

/// All that a problem knows of an address: its distance from the multiple of 256 below it.
inline std::int64_t start_of(const void* pointer) { return static_cast<std::int64_t>(address_of(pointer) % 256); }

/// That multiple of 256, from which the problem's places count.
inline std::uintptr_t base_of(const void* pointer) { return address_of(pointer) - start_of(pointer); }

struct move_problem {
  static constexpr int max_axes = max_rank + 2;  // a blocked layout and an element's bytes add one each

  /// One element.
  move_problem(std::int64_t input_start, int input_bytes, std::int64_t output_start, int output_bytes)
      : in_start(input_start), out_start(output_start), in_bytes(input_bytes), out_bytes(output_bytes) {}

  std::int64_t in_start;  // the place of element (0, 0, ...), in bytes from the base
  std::int64_t out_start;
  int in_bytes;  // of one element
  int out_bytes;
  std::int64_t index_origin = 0;
  int rank = 0;
  move_axis axes[max_axes];  // by the size of the output stride, smallest first

  [[nodiscard]] const move_axis* begin() const { return axes; }
  [[nodiscard]] const move_axis* end() const { return axes + rank; }

  /// Keeps the order, and leaves out an axis of one element.
  void add(const move_axis& axis) {
    if (axis.extent == 1 && !axis.padded()) return;
    int at = rank++;
    for (; at > 0 && magnitude(axes[at - 1].out_stride) > magnitude(axis.out_stride); --at) axes[at] = axes[at - 1];
    axes[at] = axis;
  }

  [[nodiscard]] std::int64_t elements() const {
    std::int64_t count = 1;
    for (const move_axis& axis : *this) count *= axis.extent;
    return count;
  }

  /// How far the output goes without a gap.
  [[nodiscard]] std::int64_t contiguous_out_bytes() const {
    std::int64_t bytes = out_bytes;
    for (int k = 0; k < rank && axes[k].out_stride == bytes; ++k) bytes *= axes[k].extent;
    return bytes;
  }

  /// -1 if there is none.
  [[nodiscard]] int padded_axis() const {
    int k = rank - 1;
    while (k >= 0 && !axes[k].padded()) --k;
    return k;
  }

  [[nodiscard]] byte_range in_range(std::uintptr_t base) const {
    return range(base + in_start, in_bytes, &move_axis::in_extent, &move_axis::in_stride);
  }
  [[nodiscard]] byte_range out_range(std::uintptr_t base) const {
    return range(base + out_start, out_bytes, &move_axis::extent, &move_axis::out_stride);
  }

  /// The part that has `count` steps of axis k, from step `first` on.
  [[nodiscard]] move_problem slice(int k, std::int64_t first, std::int64_t count) const {
    move_axis kept = axes[k];
    kept.extent = count;
    kept.in_extent = lesser(greater(kept.in_extent - first, 0), count);
    move_problem part(in_start + (kept.in_extent == 0 ? 0 : first * kept.in_stride), in_bytes,
                      out_start + first * kept.out_stride, out_bytes);
    part.index_origin = index_origin + first * kept.index_step;
    for (int i = 0; i < rank; ++i) part.add(i == k ? kept : axes[i]);
    return part;
  }

  /// Turns round the axes that run backwards, and joins each axis that continues the one before it.
  void merge_axes() {
    int kept = 0;
    for (int k = 0; k < rank; ++k) {
      move_axis axis = axes[k];
      if (runs_backwards(axis) && !axis.padded()) reverse(axis);
      if (kept > 0 && continues(axes[kept - 1], axis)) {
        axes[kept - 1].in_extent = axes[kept - 1].extent *= axis.extent;
      } else {
        axes[kept++] = axis;
      }
    }
    rank = kept;
  }

  /// For a move of bits, where an element is just a last axis of bytes: makes it that, and merges the axes.
  void merge_as_bytes() {
    add({in_bytes, in_bytes, 1, 1, 0});
    in_bytes = out_bytes = 1;
    merge_axes();
  }

  /// Of a problem in bytes: the most of them, up to one access, that are aligned neighbours on both sides everywhere.
  [[nodiscard]] int widest_unit() const {
    if (rank == 0 || axes[0].in_stride != 1 || axes[0].out_stride != 1) return 1;
    std::uint64_t places = in_start | out_start | axes[0].extent;
    for (int k = 1; k < rank; ++k) places |= axes[k].in_stride | axes[k].out_stride;
    return alignment_of(places, widest_access);
  }

  /// Makes `unit` bytes the element. It is a power of two up to widest_unit().
  void widen(int unit) {
    if (unit == 1) return;
    in_bytes = out_bytes = unit;
    const std::int64_t units = axes[0].extent >> floor_log2(unit);
    axes[0] = {units, units, unit, unit, 0};
    if (units > 1) return;
    for (int k = 1; k < rank; ++k) axes[k - 1] = axes[k];
    --rank;
  }

 private:
  [[nodiscard]] byte_range range(std::uintptr_t origin, int bytes, axis_field extent, axis_field stride) const {
    byte_range all{origin, origin + bytes};
    for (const move_axis& axis : *this) {
      if (axis.*extent == 0) return {};
      (axis.*stride < 0 ? all.begin : all.end) += (axis.*extent - 1) * axis.*stride;
    }
    return all;
  }

  /// Where the two sides disagree, the one with the shorter step decides: it is there that neighbours form vectors.
  /// But a short step of the output always runs forwards, since only reads can be gathered in any order.
  [[nodiscard]] bool runs_backwards(const move_axis& axis) const {
    constexpr std::int64_t short_step = 256;
    if (axis.in_stride == 0 || (axis.in_stride < 0) == (axis.out_stride < 0) || magnitude(axis.out_stride) < short_step)
      return axis.out_stride < 0;
    const bool input_leads = magnitude(axis.in_stride) / in_bytes < magnitude(axis.out_stride) / out_bytes;
    return (input_leads ? axis.in_stride : axis.out_stride) < 0;
  }

  void reverse(move_axis& axis) {
    in_start += (axis.extent - 1) * axis.in_stride;
    out_start += (axis.extent - 1) * axis.out_stride;
    index_origin += (axis.extent - 1) * axis.index_step;
    axis = {axis.extent, axis.extent, -axis.in_stride, -axis.out_stride, -axis.index_step};
  }

  static bool continues(const move_axis& inner, const move_axis& outer) {
    return !inner.padded() && !outer.padded() && outer.in_stride == inner.extent * inner.in_stride &&
           outer.out_stride == inner.extent * inner.out_stride && outer.index_step == inner.extent * inner.index_step;
  }
};

/// For elements whose sizes are powers of two: whether each lies on a multiple of its size.
inline bool has_aligned_elements(const move_problem& problem) {
  return (problem.in_start & (problem.in_bytes - 1)) == 0 && (problem.out_start & (problem.out_bytes - 1)) == 0;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
