// From a flat number to offsets, over axes whose count and order are run-time data.
#pragma once

#include <type_traits>

#include "tilepose/core/arithmetic.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

template <class Offset>
struct walk_axis {
  /// Beside 64-bit steps, a compact one leaves no padding, and so more room for an operation in a kernel's arguments.
  using divisor = std::conditional_t<sizeof(Offset) == 8, compact_divisor, fast_divisor>;

  divisor radix;
  Offset in_step;  // bytes
  Offset out_step;
};

struct with_braid {
  std::uint32_t strand_steps;  // 0 unless the grid is braided
};
struct without_braid {};

/// The axes that a grid walks. A tensor with more of them takes several launches.
template <class Offset, int Capacity, class Braid = without_braid>
struct axis_walk : Braid {
  using offset = Offset;
  static constexpr int capacity = Capacity;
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

  /// Another order of a grid's blocks. The second axis is cut into strands, which take turns: 0 4 1 5 2 6 3 7 for two.
  /// The steps that are left over stay at the end.
  template <std::uint32_t Strands>
  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t braided(std::uint32_t block) const {
    const std::uint32_t strand_steps = Braid::strand_steps;
    if (strand_steps == 0) return block;
    std::uint32_t rest = block;
    axes[0].radix.take_digit(rest);
    const std::uint32_t turn = axes[1].radix.take_digit(rest);
    if (turn >= Strands * strand_steps) return block;
    return block + (turn % Strands * strand_steps + turn / Strands - turn) * axes[0].radix.value;
  }

  /// Makes room for so many axes. Unrolled ones that are not used have one step.
  void resize(int axis_count) {
    count = axis_count;
    if constexpr (std::is_same_v<Braid, with_braid>) Braid::strand_steps = 0;
    for (int k = count; k < unrolled; ++k) axes[k] = {walk_axis<Offset>::divisor::of(1), 0, 0};
  }
};

/// So many axes make at least 2^24 tiles, which is about all that a GPU's memory holds.
using outer_axes = axis_walk<std::int64_t, 24, with_braid>;

/// For tensors that reach less than 2 GiB, which saves half of the arithmetic.
using short_walk = axis_walk<std::int32_t, 16>;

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
