// The grouped kernel: span_mover over a list of matrices that travels in the kernel's arguments.
#pragma once

#include "tilepose/kernel/span/mover.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// One largest tile for all matrices. Its runs are input rows, and its spans are output rows.
struct group_plan {
  span_layout layout;  // with room for rows of any pitch and alignment
  fast_divisor aligned_chunks_per_run;
  std::uint32_t tile_rows;
  std::uint32_t halo_rows;
  int threads;

  [[nodiscard]] TILEPOSE_HOST_DEVICE std::uint32_t tile_cols() const { return layout.spans.value; }
};

struct grouped_matrix {
  const unsigned char* in;
  unsigned char* out;
  std::uint32_t rows;
  std::uint32_t cols;
  std::uint32_t first_block;
  std::uint32_t tile_rows;  // the matrix's rows, divided evenly
};

/// The matrices of one launch.
struct matrix_group {
  static constexpr int capacity = 120;

  group_plan plan;
  int count = 0;
  std::uint32_t blocks = 0;
  grouped_matrix matrices[capacity];

  [[nodiscard]] std::int64_t most_tiles(std::int64_t rows, std::int64_t cols) const {
    return divide_up(rows, plan.tile_rows) * divide_up(cols, plan.tile_cols());
  }

  /// The matrix is not empty, and its tiles fit in the grid.
  void add(const void* in, void* out, std::int64_t rows, std::int64_t cols) {
    const std::int64_t even = divide_up(rows, divide_up(rows, plan.tile_rows));
    const std::int64_t rows_per_seam = plan.halo_rows + 1;
    const std::int64_t tile_rows = lesser(round_up(even, rows_per_seam), plan.tile_rows);
    matrices[count++] = {static_cast<const unsigned char*>(in),
                         static_cast<unsigned char*>(out),
                         static_cast<std::uint32_t>(rows),
                         static_cast<std::uint32_t>(cols),
                         blocks,
                         static_cast<std::uint32_t>(tile_rows)};
    blocks += static_cast<std::uint32_t>(divide_up(rows, tile_rows) * divide_up(cols, plan.tile_cols()));
  }

  [[nodiscard]] TILEPOSE_DEVICE const grouped_matrix& matrix_of(std::uint32_t block) const {
    int low = 0;
    for (int high = count; high - low > 1;) {
      const int middle = (low + high) / 2;
      (matrices[middle].first_block <= block ? low : high) = middle;
    }
    return matrices[low];
  }
};

template <int Bytes>
struct grouped_kernel {
  using storage = void;
  using hook = move_bits<Bytes>;
  static constexpr int threads = max_span_threads;

  matrix_group group;

  TILEPOSE_DEVICE void operator()(const launch_turn& turn) const {
    const grouped_matrix& matrix = group.matrix_of(turn.block());
    const std::int64_t in_stride = std::int64_t{matrix.cols} * Bytes;
    const std::int64_t out_stride = std::int64_t{matrix.rows} * Bytes;
    const span_tile tile = tile_of_block(matrix, turn.block(), in_stride, out_stride);
    const span_layout layout = layout_for(address_of(matrix.in), in_stride);
    const span_tables tables(layout, tile, tile.in);

    const byte_range readable{address_of(matrix.in), address_of(matrix.in + matrix.rows * in_stride)};
    TILEPOSE_DETAIL_NO_UNROLL
    for (std::uint32_t i = threadIdx.x; i < tile.runs; i += turn.threads()) {
      tables.set_run(i, tile_offset::of(in_stride, layout.period_step) * i, readable);
    }
    TILEPOSE_DETAIL_NO_UNROLL
    for (std::uint32_t i = turn.threads() - 1 - threadIdx.x; i < layout.spans.value; i += turn.threads()) {
      i < tile.spans ? tables.set_span(i, tile_offset::of(out_stride, Bytes) * i) : tables.clear_span(i);
    }
    if (threadIdx.x == 0) tables.set_offset(0, 0);  // with a period of 1, only loose ends look up, and only this
    span_mover<hook>(tables, {}, {}, turn).move();
  }

 private:
  [[nodiscard]] TILEPOSE_DEVICE span_tile tile_of_block(const grouped_matrix& matrix, std::uint32_t block,
                                                        std::int64_t in_stride, std::int64_t out_stride) const {
    const group_plan& plan = group.plan;
    const std::uint32_t down = divide_up(matrix.rows, matrix.tile_rows);
    const std::uint32_t row = (block - matrix.first_block) % down * matrix.tile_rows;
    const std::uint32_t col = (block - matrix.first_block) / down * plan.tile_cols();
    const std::uint32_t rows = lesser(matrix.rows - row, matrix.tile_rows + plan.halo_rows);
    const std::uint32_t cols = lesser(matrix.cols - col, plan.tile_cols());
    return {{{rows, cols * Bytes, 0, cols, lesser(rows, matrix.tile_rows) * Bytes, rows * Bytes},
             row == 0,
             keeps_loose_ends(plan.layout, row == 0, row + rows == matrix.rows)},
            matrix.in + row * in_stride + std::int64_t{col} * Bytes,
            matrix.out + col * out_stride + std::int64_t{row} * Bytes};
  }

  /// The plan's layout, with what depends on one matrix's pitch.
  [[nodiscard]] TILEPOSE_DEVICE span_layout layout_for(std::uintptr_t in, std::int64_t in_stride) const {
    span_layout layout = group.plan.layout;
    const int run_bytes = group.plan.tile_cols() * Bytes;
    const int alignment = alignment_of(in | in_stride | run_bytes, chunk_bytes);
    if (alignment == chunk_bytes) layout.chunks_per_run = group.plan.aligned_chunks_per_run;
    layout.period_step = staged_stride(run_footprint(run_bytes, alignment), in_stride, layout.sector_bytes);
    layout.rotates = can_rotate<hook> && step_suits_rotation(layout.period_step, Bytes);
    layout.swizzle = chunk_swizzle::for_stride(layout.period_step * (chunk_bytes / Bytes));
    return layout;
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
