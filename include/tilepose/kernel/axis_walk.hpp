// From a flat number to offsets, over axes whose count and order are run-time data.
#pragma once

#include <type_traits>

#include "tilepose/core/arithmetic.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

template <class Offset>
struct walk_axis {
  fast_divisor radix;
  Offset in_step;  // bytes
  Offset out_step;
};

/// The axes that a grid walks. A tensor with more of them takes several launches.
template <class Offset>
struct axis_walk {
  static constexpr int capacity = 16;
  static constexpr int unrolled = 3;
  int count;
  walk_axis<Offset> axes[capacity];

  /// Calls visit(k, digit) for each axis, fastest first. The first few axes are unrolled, so that their constants are
  /// all fetched at once.
  template <class Visit>
  TILEPOSE_DEVICE void each_digit(std::uint32_t n, Visit visit) const {
    TILEPOSE_DETAIL_UNROLL
    for (int k = 0; k < unrolled; ++k) visit(k, axes[k].radix.take_digit(n));
    TILEPOSE_DETAIL_NO_UNROLL
    for (int k = unrolled; k < count; ++k) visit(k, axes[k].radix.take_digit(n));
  }

  /// Makes room for so many axes. Unrolled ones that are not used have one step.
  void resize(int axis_count) {
    count = axis_count;
    for (int k = count; k < unrolled; ++k) axes[k] = {fast_divisor::of(1), 0, 0};
  }
};

using outer_axes = axis_walk<std::int64_t>;

/// For tensors that reach less than 2 GiB, which saves half of the arithmetic.
using short_walk = axis_walk<std::int32_t>;

/// What each step adds to the index that an operation is given, in a batch of matrices.
struct matrix_index_steps {
  std::int64_t origin;
  std::int64_t row, col;
  std::int64_t walk[short_walk::capacity];  // 0 for the axes of the matrix

  [[nodiscard]] TILEPOSE_DEVICE std::int64_t within_matrix(std::uint32_t rows, std::uint32_t cols) const {
    return origin + row * rows + col * cols;
  }
  [[nodiscard]] TILEPOSE_DEVICE std::int64_t along_walk(int k, std::uint32_t digit) const { return walk[k] * digit; }
};

struct no_index_steps {
  TILEPOSE_DEVICE static std::int64_t within_matrix(std::uint32_t, std::uint32_t) { return 0; }
  TILEPOSE_DEVICE static std::int64_t along_walk(int, std::uint32_t) { return 0; }
};

template <bool Indexed>
using index_steps_if = std::conditional_t<Indexed, matrix_index_steps, no_index_steps>;

struct walk_place {
  std::int32_t in, out;     // bytes
  std::int64_t index;       // what the batch adds to it
  std::uint32_t digits[2];  // of the first two axes
};

template <class Steps>
TILEPOSE_DEVICE walk_place place_in(const short_walk& walk, const Steps& steps, std::uint32_t n) {
  walk_place place{};
  walk.each_digit(n, [&](int k, std::uint32_t digit) {
    place.in += static_cast<std::int32_t>(digit) * walk.axes[k].in_step;
    place.out += static_cast<std::int32_t>(digit) * walk.axes[k].out_step;
    place.index += steps.along_walk(k, digit);
    if (k == 0) place.digits[0] = digit;
    if (k == 1) place.digits[1] = digit;
  });
  return place;
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
