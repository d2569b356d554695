// The tile kernel under any outer axes, on matrices whose sides may each be made of several axes. Short axes then fill
// whole tiles together. Here, 3 x 4 rows follow each other in the output, but fold in the input:
//
//     row            0  1  2  3     4   5   6   7     8 ...
//     its place      0 10 20 30    99 109 119 129   198 ...        row * 10  +  row / 4 * 59
//
// No fold passes through a thread's patch. So each thread can see its tile as a plain matrix, shifted to where its rows
// are.
#pragma once

#include "tilepose/kernel/axis_walk.hpp"
#include "tilepose/kernel/tile_kernel.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Where the rows of a matrix leave their stride.
struct row_folds {
  static constexpr int capacity = 3;

  struct fold {
    fast_divisor every;  // so many steps of the axis before
    std::int64_t jump;
  };

  int count;
  fold folds[capacity];

  /// How far a row lies from row * stride. A matrix with folds has under 2^31 rows.
  [[nodiscard]] TILEPOSE_DEVICE std::int64_t shift_of(std::uint32_t row) const {
    std::int64_t shift = 0;
    TILEPOSE_DETAIL_NO_UNROLL
    for (int k = 0; k < count; ++k) {
      row = folds[k].every.quotient(row);
      shift += row * folds[k].jump;
    }
    return shift;
  }
};

/// It counts elements.
struct tile_plan {
  static constexpr std::uint32_t strands = 7;  // of a braided grid

  std::int64_t rows, cols;
  std::int64_t in_stride, out_stride;
  int down, across;  // the two axes of the grid that count a matrix's tiles
  outer_axes grid;
  row_folds in_folds, out_folds;
};

template <class T, class Policy>
struct folded_tile_kernel {
  using storage = typename block_transpose<T, Policy>::storage;
  static constexpr int threads = Policy::threads;
  /// A thread gets twice the registers that its patch takes, and at least 32. One more would cost a whole block.
  static constexpr int least_resident_blocks =
      (Policy::rows * Policy::cols * sizeof(T) / threads > 64 ? 1024 : 2048) / threads;

  const T* in;
  T* out;
  tile_plan plan;

  TILEPOSE_DEVICE void operator()(storage& shared, const launch_turn& turn) const {
    std::uint32_t i = 0;
    std::uint32_t j = 0;
    std::int64_t from = 0;
    std::int64_t to = 0;
    plan.grid.each_digit(plan.grid.braided<tile_plan::strands>(turn.block()), [&](int k, std::uint32_t digit) {
      i = k == plan.down ? digit : i;
      j = k == plan.across ? digit : j;
      from += digit * plan.grid.axes[k].in_step;
      to += digit * plan.grid.axes[k].out_step;
    });
    using layout = exchange_layout<sizeof(T), Policy>;
    const std::int64_t row = std::int64_t{i} * Policy::rows;
    const std::int64_t col = std::int64_t{j} * Policy::cols;
    const auto in_row = static_cast<std::uint32_t>(row + layout::input_map::thread_origin(threadIdx.x).row);
    const auto out_row = static_cast<std::uint32_t>(col + layout::output_map::thread_origin(threadIdx.x).row);
    from += row * plan.in_stride + col + plan.in_folds.shift_of(in_row);
    to += col * plan.out_stride + row + plan.out_folds.shift_of(out_row);
    const int rows = static_cast<int>(lesser(plan.rows - row, Policy::rows));
    const int cols = static_cast<int>(lesser(plan.cols - col, Policy::cols));
    const matrix_view<const T> source{in + pinned(from), rows, cols, plan.in_stride};
    const matrix_view<T> target{out + pinned(to), cols, rows, plan.out_stride};
    turn.await();
    const auto tile = tiled<Policy, edges::whole_vectors>(source).load(0, 0, turn.streams());
    tiled<typename Policy::transposed, edges::whole_vectors>(target).store(0, 0, transpose(tile, shared),
                                                                           turn.streams());
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
