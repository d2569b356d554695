// Plans for the tile kernel: whether a problem is a batch of matrices, and which policy suits it.
#pragma once

#include "tilepose/plan/matrix_axes.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Whether the tiles are so full that their idle threads cost nothing.
inline bool fills_tiles(const move_problem& problem, std::int64_t tiles, const tile_spec& tile) {
  constexpr double least_share = 0.7;  // on the H200, anything from 0.5 to 0.9 is as good
  return static_cast<double>(problem.elements()) >= least_share * static_cast<double>(tiles) * tile.rows * tile.cols;
}

/// Among one pipeline's kernels, which are listed from the smallest tile to the largest: the largest whose tiles are
/// full and many, or else the smallest. -1 if the pipeline has none.
inline int best_tile(const move_problem& problem, const matrix_axes& matrices, const kernel_list& kernels,
                     pipeline exchange, const tuning& aim) {
  int best = -1;
  for (int i = 0; i < kernels.count; ++i) {
    const kernel_spec& spec = kernels.specs[i];
    if (spec.kind != kernel_kind::tile || spec.unit_bytes != problem.in_bytes || spec.tile.exchange != exchange)
      continue;
    const std::int64_t tiles = matrices.tiles(spec.tile.rows, spec.tile.cols);
    if (best < 0 || (tiles >= aim.large_tile_blocks && fills_tiles(problem, tiles, spec.tile))) best = i;
  }
  return best;
}

/// The number of the tile kernel that suits the problem, or -1. The library's own take matrices whose rows are whole
/// vectors. A kernel with masked edges takes any.
inline int choose_tiles(const move_problem& problem, const matrix_axes& matrices, tensor_size size,
                        const kernel_list& kernels, const plan_options& options) {
  const int first = matrices.batch_axes > 1 ? -1 : kernels.find(kernel_kind::tile, problem.in_bytes);
  if (first < 0 || kernels.specs[first].tile.edge == edges::masked) return first;

  const int bytes = problem.in_bytes;
  const move_axis& rows = matrices.rows;
  const move_axis& cols = matrices.cols;
  const std::uint64_t in_starts = problem.in_start | rows.in_stride | matrices.batch_in_strides;
  const std::uint64_t out_starts = problem.out_start | cols.out_stride | matrices.batch_out_strides;
  const std::uint64_t edges = in_starts | cols.extent * bytes | out_starts | rows.extent * bytes;
  if (rows.extent == 1 || cols.extent == 1 || edges % widest_access != 0) return -1;
  // Where the batch lies between the output's rows and columns, the span kernel's block order is faster, except on
  // small elements.
  if (matrices.col_axis != 1 && size == tensor_size::large && bytes >= 4) return -1;

  const bool wants_reads = options.pipeline == pipeline_choice::best ? options.aim.transposing_reads != 0
                                                                     : options.pipeline != pipeline_choice::portable;
  const bool may_read = wants_reads && traits_of(options.target).transposing_reads;
  const int reading = may_read ? best_tile(problem, matrices, kernels, pipeline::transposing_reads, options.aim) : -1;
  if (reading >= 0 && options.pipeline == pipeline_choice::transposing_reads) return reading;
  const int kernel = reading >= 0 ? reading : best_tile(problem, matrices, kernels, pipeline::portable, options.aim);
  const tile_spec& tile = kernels.specs[kernel].tile;

  // Other large tensors need the span kernel's seams, or its block order, to keep from reading memory twice.
  const memory_geometry& memory = options.memory();
  const bool on_sectors =
      (out_starts & (memory.sector_bytes - 1)) == 0 && (in_starts & (memory.line_bytes / 2 - 1)) == 0;
  const std::int64_t tiles = matrices.tiles(tile.rows, tile.cols);
  const bool suits =
      fills_tiles(problem, tiles, tile) && has_enough_tiles(size, tiles) && (on_sectors || size != tensor_size::large);
  return suits ? kernel : -1;
}

/// Shared memory that a block asks for and does not use, so that only the tuned number of them run on a multiprocessor.
/// Smaller tiles, and blocks of the most threads, are few enough without.
inline std::uint32_t spacing_bytes(const kernel_spec& spec, const plan_options& options) {
  constexpr int least_tile_bytes = 16 << 10;
  const int tile_bytes = spec.static_shared_bytes;
  if (spec.tile.edge == edges::masked || tile_bytes < least_tile_bytes || spec.threads == max_block_threads) return 0;
  const int resident = options.aim.resident_tile_bytes / tile_bytes;
  const int too_much_for_one_more = options.unit().shared_bytes / (resident + 1) + 1;
  return resident < 2 ? 0 : lesser(greater(too_much_for_one_more - tile_bytes, 0), max_shared_bytes);
}

inline launch_plan plan_tiles(const move_problem& problem, const matrix_axes& matrices, tensor_size size, int kernel,
                              const kernel_spec& spec, const plan_options& options) {
  const std::int64_t blocks = matrices.tiles(spec.tile.rows, spec.tile.cols);
  launch_plan plan = launch_or_split(problem, kernel, blocks, spec.threads, options);
  if (plan.is_split()) return plan;
  if (size == tensor_size::large) plan.dynamic_shared_bytes = spacing_bytes(spec, options);
  const int shift = floor_log2(problem.in_bytes);
  plan.matrices = {matrices.count,
                   matrices.rows.extent,
                   matrices.cols.extent,
                   matrices.rows.in_stride >> shift,
                   matrices.cols.out_stride >> shift,
                   matrices.batch.in_stride >> shift,
                   matrices.batch.out_stride >> shift};
  return plan;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
