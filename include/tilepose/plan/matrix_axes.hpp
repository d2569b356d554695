// A problem seen as a batch of matrices, which is what the tile, word, channel and plane kernels move.
#pragma once

#include "tilepose/plan/split.hpp"
#include "tilepose/plan/tensor_size.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// An axis that the problem lacks has the number -1 and one step. All other axes are the batch.
struct matrix_axes {
  explicit matrix_axes(const move_problem& problem) {
    for (int k = 0; k < problem.rank; ++k) {
      const move_axis& axis = problem.axes[k];
      if (axis.out_stride == problem.out_bytes) {
        row_axis = k;
        rows = axis;
      } else if (axis.in_stride == problem.in_bytes && col_axis < 0) {
        col_axis = k;
        cols = axis;
      } else {
        ++batch_axes;
        count *= axis.extent;
        batch_is_padded |= axis.padded();
        batch_in_strides |= axis.in_stride;
        batch_out_strides |= axis.out_stride;
      }
    }
  }

  int row_axis = -1;
  int col_axis = -1;
  move_axis rows{1, 1, 0, 0, 0};  // contiguous in the output
  move_axis cols{1, 1, 0, 0, 0};  // contiguous in the input
  int batch_axes = 0;
  std::int64_t count = 1;
  bool batch_is_padded = false;
  std::uint64_t batch_in_strides = 0;  // the bits that are set in any of them
  std::uint64_t batch_out_strides = 0;
};

/// Whether a short_walk can take the batch behind two axes of tiles, and all places fit it. Tiles hang over the edges
/// of a matrix by up to `overhang` steps, where places are computed but not used.
inline bool suits_short_walk(const move_problem& problem, const matrix_axes& matrices, int overhang) {
  if (matrices.row_axis < 0 || matrices.col_axis < 0 || matrices.batch_is_padded ||
      problem.rank > short_walk::capacity || !has_aligned_elements(problem)) {
    return false;
  }
  std::int64_t reach = 0;
  for (int k = 0; k < problem.rank; ++k) {
    const move_axis& axis = problem.axes[k];
    const std::int64_t stride = greater(magnitude(axis.in_stride), magnitude(axis.out_stride));
    if (axis.in_extent == 0 || greater(stride, axis.extent) > INT32_MAX) return false;
    reach += stride * (axis.extent + (k == matrices.row_axis || k == matrices.col_axis ? overhang : 0));
    if (reach > INT32_MAX) return false;
  }
  return true;
}

/// The axis of a walk that cuts `axis` into parts of so many steps.
inline walk_axis<std::int32_t> parts_of_axis(const move_axis& axis, std::int64_t steps, std::int64_t parts) {
  const std::int64_t taken = parts == 1 ? 0 : steps;
  return {fast_divisor::of(parts), static_cast<std::int32_t>(taken * axis.in_stride),
          static_cast<std::int32_t>(taken * axis.out_stride)};
}

/// Lets the batch follow the walk's first `matrix_digits` axes.
inline void walk_batch(short_walk& walk, matrix_index_steps& steps, int matrix_digits, const move_problem& problem,
                       const matrix_axes& matrices) {
  walk.resize(matrix_digits + matrices.batch_axes);
  for (int k = 0; k < short_walk::unrolled; ++k) steps.walk[k] = 0;
  steps.origin = problem.index_origin;
  for (int k = 0, next = matrix_digits; k < problem.rank; ++k) {
    if (k == matrices.row_axis || k == matrices.col_axis) continue;
    const move_axis& axis = problem.axes[k];
    steps.walk[next] = axis.index_step;
    walk.axes[next++] = parts_of_axis(axis, 1, axis.extent);
  }
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
