// The matrices of the tile kernel, whose sides may each be made of several axes. kernel/folded_tile_kernel.hpp shows
// how.
#pragma once

#include "tilepose/plan/matrix_axes.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// The rows of one side. They follow each other at `own_stride` on that side, and are `contiguous` on the other.
class folded_side {
 public:
  folded_side(const move_problem& problem, int first_axis, const move_axis& first, axis_field own_stride,
              axis_field contiguous)
      : count(first.extent),
        stride(first.*own_stride >> floor_log2(problem.in_bytes)),
        axes_(first_axis < 0 ? 0 : 1U << first_axis),
        last_extent_(first.extent),
        last_stride_(stride),
        stride_(own_stride),
        contiguous_(contiguous) {}

  std::int64_t count;
  std::int64_t stride;  // in elements
  row_folds folds{};

  [[nodiscard]] bool has(int k) const { return (axes_ >> k & 1) != 0; }

  /// Takes in the axis that continues these rows, unless they fill whole tiles or are long, or `other` has that axis.
  bool fold(const move_problem& problem, const folded_side& other) {
    constexpr int long_bytes = 16 * large_tile_row_bytes;
    const std::int64_t bytes = count * problem.in_bytes;
    if (bytes % large_tile_row_bytes == 0 || bytes >= long_bytes || folds.count == row_folds::capacity) return false;
    for (int k = 0; k < problem.rank; ++k) {
      const move_axis& axis = problem.axes[k];
      if (axis.*contiguous_ != bytes || other.has(k) || axis.extent > max_grid_x / 2 / count) continue;
      const std::int64_t step = axis.*stride_ >> floor_log2(problem.in_bytes);
      folds.folds[folds.count++] = {fast_divisor::of(last_extent_), step - last_extent_ * last_stride_};
      count *= axis.extent;
      last_extent_ = axis.extent;
      last_stride_ = step;
      axes_ |= 1U << k;
      return true;
    }
    return false;
  }

  /// The bits that may be set in the addresses where the other side's rows start, if its first is at `start`.
  [[nodiscard]] std::uint64_t other_starts(const move_problem& problem, std::uint64_t start) const {
    for (int k = 0; k < problem.rank; ++k) start |= has(k) ? 0 : problem.axes[k].*contiguous_;
    return start;
  }

 private:
  std::uint32_t axes_;  // a bit for each
  std::int64_t last_extent_, last_stride_;
  axis_field stride_, contiguous_;
};

/// The problem has no more axes than the tile kernel's grid.
struct folded_matrices {
  folded_matrices(const move_problem& problem, const matrix_axes& matrices, bool may_fold)
      : rows(problem, matrices.row_axis, matrices.rows, &move_axis::in_stride, &move_axis::out_stride),
        cols(problem, matrices.col_axis, matrices.cols, &move_axis::out_stride, &move_axis::in_stride) {
    const auto longer_rows = [&] { return rows.fold(problem, cols); };
    const auto longer_cols = [&] { return cols.fold(problem, rows); };
    for (bool grew = may_fold; grew;) {
      grew = rows.count <= cols.count ? longer_rows() || longer_cols() : longer_cols() || longer_rows();
    }
    for (int k = 0; k < problem.rank; ++k) count *= rows.has(k) || cols.has(k) ? 1 : problem.axes[k].extent;
    is_plain_batch = problem.rank <= 3 && rows.folds.count + cols.folds.count == 0;
  }

  folded_side rows, cols;
  std::int64_t count = 1;
  bool is_plain_batch;

  [[nodiscard]] std::int64_t tiles(const tile_spec& tile) const {
    return count * divide_up(rows.count, tile.rows) * divide_up(cols.count, tile.cols);
  }
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
