// The tile kernel: one block per tile of each matrix of a batch.
#pragma once

#include "tilepose/block/block_transpose.hpp"
#include "tilepose/block/tile_view.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {
template <class T, class Policy, edges Edges>
struct tile_kernel;
}

/// A function object that holds its arguments. Give it to tilepose::launch, or call it from a kernel of your own with
/// `blocks()` blocks of `threads` threads.
template <class T, class Policy, edges Edges = edges::masked>
class batched_transpose_kernel {
 public:
  using storage = typename block_transpose<T, Policy>::storage;
  static constexpr int threads = Policy::threads;
  static constexpr int shared_bytes = sizeof(storage);

  /// `in` and `out` are the first matrices. `out` has in.cols rows of in.rows. Without a batch stride, each matrix
  /// follows the last row of the one before it.
  batched_transpose_kernel(const matrix_view<const T>& in, const matrix_view<T>& out, std::int64_t batch = 1)
      : batched_transpose_kernel(in, out, batch, in.rows * in.row_stride) {}

  batched_transpose_kernel(const matrix_view<const T>& in, const matrix_view<T>& out, std::int64_t batch,
                           std::int64_t in_batch_stride)
      : batched_transpose_kernel(in, out, batch, in_batch_stride, out.rows * out.row_stride) {}

  /// The batch strides count elements.
  batched_transpose_kernel(const matrix_view<const T>& in, const matrix_view<T>& out, std::int64_t batch,
                           std::int64_t in_batch_stride, std::int64_t out_batch_stride)
      : in_(in),
        out_(out),
        in_batch_stride_(in_batch_stride),
        out_batch_stride_(out_batch_stride),
        blocks_(batch * tiled<Policy>(in).tile_count()),
        tile_rows_(divisor(tiled<Policy>(in).tile_rows())),
        tile_cols_(divisor(tiled<Policy>(in).tile_cols())) {}

  /// The size of the 1-D grid.
  [[nodiscard]] std::int64_t blocks() const { return blocks_; }

  TILEPOSE_DEVICE void operator()(storage& shared) const {
    move_tile(shared, blockIdx.x, {}, [] {});
  }

 private:
  friend struct detail::tile_kernel<T, Policy, Edges>;

  template <class BeforeLoads>
  TILEPOSE_DEVICE void move_tile(storage& shared, std::uint32_t tile, detail::streaming streams,
                                 BeforeLoads before_loads) const {
    std::uint32_t matrix = tile;
    const std::uint32_t i = tile_rows_.take_digit(matrix);  // successive blocks continue the output's rows
    const std::uint32_t j = tile_cols_.take_digit(matrix);
    const auto source = tiled<Policy, Edges>(advanced(in_, matrix * in_batch_stride_));
    const auto target = tiled<typename Policy::transposed, Edges>(advanced(out_, matrix * out_batch_stride_));
    before_loads();
    target.store(j, i, transpose(source.load(i, j, streams), shared), streams);
  }

  /// A count outside the divisor's range belongs to a grid that is never launched.
  static detail::fast_divisor divisor(std::int64_t tiles) {
    return detail::fast_divisor::of(tiles < 1 || tiles > detail::max_grid_x ? 1 : tiles);
  }

  template <class Element>
  TILEPOSE_DEVICE static matrix_view<Element> advanced(matrix_view<Element> matrix, std::int64_t elements) {
    matrix.data += detail::pinned(elements);
    return matrix;
  }

  matrix_view<const T> in_;
  matrix_view<T> out_;
  std::int64_t in_batch_stride_;
  std::int64_t out_batch_stride_;
  std::int64_t blocks_;
  detail::fast_divisor tile_rows_;
  detail::fast_divisor tile_cols_;
};

TILEPOSE_NAMESPACE_END
