// Plans for the tile kernel: whether a problem is a batch of matrices, and which policy suits it.
#pragma once

#include "tilepose/plan/braid_planner.hpp"
#include "tilepose/plan/folded_matrices.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

inline bool has_whole_vectors(const move_problem& problem, const matrix_axes& matrices) {
  const std::uint64_t edges = problem.in_start | problem.out_start | matrices.rows.in_stride |
                              matrices.cols.out_stride | matrices.batch_in_strides | matrices.batch_out_strides |
                              (matrices.rows.extent | matrices.cols.extent) * problem.in_bytes;
  return edges % widest_access == 0;
}

/// A caller's own policy, which has masked edges, takes any matrices. The library's take those whose rows are whole
/// vectors.
inline bool may_take_tiles(const move_problem& problem, const matrix_axes& matrices, const kernel_spec& kernel) {
  return kernel.tile.edge == edges::masked ||
         (matrices.rows.extent > 1 && matrices.cols.extent > 1 && has_whole_vectors(problem, matrices) &&
          problem.rank <= outer_axes::capacity);
}

/// A caller's own policy may give a thread rows that are far apart, and so do the library's for the widest elements.
inline bool may_fold(const kernel_spec& kernel) {
  return kernel.tile.edge != edges::masked && kernel.unit_bytes < widest_access;
}

/// Whether the tiles are so full that their idle threads cost nothing.
inline bool fills_tiles(const move_problem& problem, std::int64_t tiles, const tile_spec& tile) {
  constexpr double least_share = 0.7;  // on the H200, anything from 0.5 to 0.9 is as good
  return static_cast<double>(problem.elements()) >= least_share * static_cast<double>(tiles) * tile.rows * tile.cols;
}

/// Among one pipeline's kernels, which are listed from the smallest tile to the largest: the largest whose tiles are
/// full and many, or else the first. -1 if the pipeline has none.
inline int best_tile(const move_problem& problem, const folded_matrices& matrices, const kernel_list& kernels,
                     pipeline exchange, const tuning& aim) {
  int best = -1;
  for (int i = 0; i < kernels.count; ++i) {
    const kernel_spec& spec = kernels.specs[i];
    if (spec.kind != kernel_kind::tile || spec.unit_bytes != problem.in_bytes || spec.tile.exchange != exchange ||
        !(spec.tile.folds || matrices.is_plain_batch)) {
      continue;
    }
    if (best >= 0 && spec.tile.rows == kernels.specs[best].tile.rows) continue;
    const std::int64_t tiles = matrices.tiles(spec.tile);
    if (best < 0 || (tiles >= aim.large_tile_blocks && fills_tiles(problem, tiles, spec.tile))) best = i;
  }
  return best;
}

/// The number of the tile kernel that suits the problem, or -1. `first` is that of the first for its unit.
inline int choose_tiles(const move_problem& problem, const folded_matrices& matrices, tensor_size size,
                        const kernel_list& kernels, int first, const plan_options& options) {
  if (kernels.specs[first].tile.edge == edges::masked) return first;
  const bool wants_reads = options.pipeline == pipeline_choice::best ? options.aim.transposing_reads != 0
                                                                     : options.pipeline != pipeline_choice::portable;
  // Transposing reads give a thread output rows that are far apart.
  const bool may_read = wants_reads && traits_of(options.target).transposing_reads && matrices.cols.folds.count == 0;
  const int reading = may_read ? best_tile(problem, matrices, kernels, pipeline::transposing_reads, options.aim) : -1;
  if (reading >= 0 && options.pipeline == pipeline_choice::transposing_reads) return reading;
  const int kernel = reading >= 0 ? reading : best_tile(problem, matrices, kernels, pipeline::portable, options.aim);
  if (kernel < 0) return -1;
  const tile_spec& tile = kernels.specs[kernel].tile;

  // Other large tensors need the span kernel's seams, or its block order, to keep from reading memory twice.
  const std::uint64_t in_starts = matrices.cols.other_starts(problem, problem.in_start);
  const std::uint64_t out_starts = matrices.rows.other_starts(problem, problem.out_start);
  const memory_geometry& memory = options.memory();
  const bool on_sectors =
      (out_starts & (memory.sector_bytes - 1)) == 0 && (in_starts & (memory.line_bytes / 2 - 1)) == 0;
  const bool scatters_short_rows = !matrices.is_plain_batch && tile.rows * problem.in_bytes < large_tile_row_bytes;
  if (size == tensor_size::large && (!on_sectors || scatters_short_rows)) return -1;
  const std::int64_t tiles = matrices.tiles(tile);
  return fills_tiles(problem, tiles, tile) && has_enough_tiles(size, tiles) ? kernel : -1;
}

/// Shared memory that a block asks for and does not use, so that only the tuned number of them run on a multiprocessor.
/// Smaller tiles are few enough without.
inline std::uint32_t spacing_bytes(const kernel_spec& spec, const plan_options& options) {
  constexpr int least_tile_bytes = 16 << 10;
  const int tile_bytes = spec.static_shared_bytes;
  if (spec.tile.edge == edges::masked || tile_bytes < least_tile_bytes) return 0;
  const int resident = options.aim.resident_tile_bytes / tile_bytes;
  const int too_much_for_one_more = options.unit().shared_bytes / (resident + 1) + 1;
  return resident < 2 ? 0 : lesser(greater(too_much_for_one_more - tile_bytes, 0), max_shared_bytes);
}

/// Successive blocks follow the output. But where two tiles cover the input's rows and the second is short, they go
/// side by side: they share lines, and full and short tiles are then mixed. A plain kernel's grid is down, across,
/// batch.
inline void order_tiles(tile_plan& plan, const move_problem& problem, const folded_matrices& matrices,
                        const tile_spec& tile, tensor_size size) {
  int count = 0;
  const auto add = [&](std::int64_t steps, std::int64_t in_step, std::int64_t out_step) {
    const int shift = floor_log2(problem.in_bytes);
    plan.grid.axes[count] = {compact_divisor::of(steps), in_step >> shift, out_step >> shift};
    return count++;
  };
  const std::int64_t across = divide_up(plan.cols, tile.cols);
  const bool side_by_side = tile.folds && size == tensor_size::large && across == 2 && plan.cols % tile.cols != 0;
  plan.across = side_by_side ? add(across, 0, 0) : -1;
  plan.down = add(divide_up(plan.rows, tile.rows), 0, 0);
  if (!tile.folds) plan.across = add(across, 0, 0);
  for (int k = 0; k < problem.rank; ++k) {
    const move_axis& axis = problem.axes[k];
    if (matrices.cols.has(k)) {
      if (plan.across < 0) plan.across = add(across, 0, 0);
    } else if (!matrices.rows.has(k)) {
      add(axis.extent, axis.in_stride, axis.out_stride);
    }
  }
  plan.grid.resize(count);
}

inline launch_plan plan_tiles(const move_problem& problem, const folded_matrices& matrices, tensor_size size,
                              int kernel, const kernel_spec& spec, const plan_options& options) {
  launch_plan launch = launch_or_split(problem, kernel, matrices.tiles(spec.tile), spec.threads, options);
  if (launch.is_split()) return launch;
  if (size == tensor_size::large) launch.dynamic_shared_bytes = spacing_bytes(spec, options);
  tile_plan& plan = launch.tiles;
  plan.rows = matrices.rows.count;
  plan.cols = matrices.cols.count;
  plan.in_stride = matrices.rows.stride;
  plan.out_stride = matrices.cols.stride;
  plan.in_folds = matrices.rows.folds;
  plan.out_folds = matrices.cols.folds;
  order_tiles(plan, problem, matrices, spec.tile, size);
  if (spec.tile.folds && plan.down == 0)
    braid_at_slow_pitch(plan.grid, tile_plan::strands, plan.rows, plan.in_stride * problem.in_bytes, options.aim);
  return launch;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
