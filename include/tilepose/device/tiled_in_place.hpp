// The launches that transpose one large matrix in place. plan/tiling_planner.hpp has the method.
#pragma once

#include "tilepose/device/launch_tiles.hpp"
#include "tilepose/plan/tiling_planner.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Makes moves between parts of one tensor and its workspace, until one fails.
struct part_mover {
  struct axis {
    std::int64_t extent, from_stride, to_stride;  // in elements
  };

  const kernel_table& kernels;
  int element_bytes;
  const call_options& options;
  bool backwards = false;  // each move goes from `to` to `from`
  status result = {};

  void operator()(unsigned char* from, unsigned char* to, std::initializer_list<axis> axes) {
    run(from, to, element_bytes, axes);
  }
  void copy(unsigned char* from, unsigned char* to, std::int64_t bytes) { run(from, to, 1, {{bytes, 1, 1}}); }

  void run(unsigned char* from, unsigned char* to, int size, std::initializer_list<axis> axes) {
    const operands on{backwards ? to : from, backwards ? from : to, nullptr};
    move_problem problem(start_of(on.in), size, start_of(on.out), size);
    for (const axis& each : axes) {
      if (each.extent == 0) return;
      const std::int64_t one = each.from_stride * size, other = each.to_stride * size;
      problem.add({each.extent, each.extent, backwards ? other : one, backwards ? one : other, 0});
    }
    simplify(problem, kernels);
    if (result.ok()) result = run_problem(problem, kernels, on, options);
  }
};

template <int Unit>
status launch_relay(const in_place_tiling& tiling, const tile_slots& slots, const unsigned char* matrix,
                    const call_options& options) {
  using relay = relay_kernel<Unit>;
  const tile_chains chains = tiling.chains(slots.is_mirrored != 0);
  const std::int64_t bytes = tiling.rows * slots.pitch, stretches = divide_up(slots.row_bytes, relay::stretch_bytes);
  const auto begin = static_cast<std::uint32_t>(address_of(matrix));
  relay kernel{chains, slots, fast_divisor::of(stretches), begin, static_cast<std::uint32_t>(begin + bytes), 0, {}, {}};
  // A small tile gets small blocks, since idle lanes would hold registers that other chains can use.
  const std::int64_t blocks = divide_up(tiling.tile_rows * stretches, relay::threads / relay::lanes);
  const auto threads = static_cast<int>(divide_up(tiling.tile_rows * stretches, blocks) * relay::lanes);
  const auto launch_cycles_and = [&](std::int64_t open_chains) {
    return launch_tiles(kernel, {kernel.cycles + open_chains, blocks, 1, matrix, bytes, false}, options, threads);
  };
  for (std::uint32_t slot = chains.shift; !tiling.is_square() && slot < chains.tiles; ++slot) {
    if (!chains.leads_a_cycle(slot)) continue;
    if (kernel.cycles == relay::most_cycles) {
      if (status launched = launch_cycles_and(0); !launched.ok()) return launched;
      kernel.cycles = 0;
    }
    kernel.leaders[kernel.cycles++] = slot;
  }
  return launch_cycles_and(chains.shift);
}

using relay_launcher = status (*)(const in_place_tiling&, const tile_slots&, const unsigned char*, const call_options&);

/// From the wide matrix of `tiling` to its transpose, or the other way if `move` runs backwards.
inline void run_tiled(const in_place_tiling& tiling, unsigned char* matrix, unsigned char* workspace, part_mover& move,
                      relay_launcher relay) {
  const std::int64_t rows = tiling.rows, cols = tiling.cols, tile_rows = tiling.tile_rows, tile_cols = tiling.tile_cols;
  const std::int64_t spare_rows = tiling.spare_rows(), spare_cols = tiling.spare_cols(), grid_cols = cols - spare_cols;
  const std::int64_t size = tiling.element_bytes, parked_slabs = tiling.parked_slabs;
  unsigned char* const saved_rows = workspace + tiling.spare_rows_start();
  unsigned char* const parked = workspace + tiling.parked_start();
  const auto in_wide = [&](std::int64_t row, std::int64_t col) { return matrix + (row * cols + col) * size; };
  const auto in_tall = [&](std::int64_t row, std::int64_t col) { return matrix + (row * rows + col) * size; };

  const auto save_spares = [&] {
    move(matrix, workspace, {{rows, cols, 1}, {spare_cols, 1, rows}});
    move(in_wide(rows - spare_rows, spare_cols), saved_rows, {{spare_rows, cols, grid_cols}, {grid_cols, 1, 1}});
  };
  const auto relay_tiles = [&] {
    const tile_slots slots{parked,
                           in_wide(0, spare_cols),
                           cols * size,
                           tile_cols * size,
                           static_cast<std::uint32_t>(tile_rows),
                           fast_divisor::of(tiling.slabs),
                           move.backwards};
    if (move.result.ok()) move.result = relay(tiling, slots, matrix, move.options);
  };
  const auto transpose_slabs = [&](std::int64_t first) {
    unsigned char* const result = in_tall(spare_cols + first * tile_cols, 0);
    const std::int64_t count = lesser(parked_slabs, tiling.slabs - first), height = rows - spare_rows;
    if (first == 0)
      return move(parked, result,
                  {{count, height * tile_cols, tile_cols * rows}, {height, tile_cols, 1}, {tile_cols, 1, rows}});
    const std::int64_t slot = (first - parked_slabs) * tiling.grid_rows;
    move(in_wide(slot / tiling.slabs * tile_rows, spare_cols + slot % tiling.slabs * tile_cols), result,
         {{count, tile_rows * cols, tile_cols * rows},
          {tiling.grid_rows, tile_cols, tile_rows},
          {tile_rows, cols, 1},
          {tile_cols, 1, rows}});
  };
  const auto restore_spares = [&] {
    move(saved_rows, in_tall(spare_cols, rows - spare_rows), {{spare_rows, grid_cols, 1}, {grid_cols, 1, rows}});
    move.copy(workspace, matrix, spare_cols * rows * size);
  };

  const std::int64_t last = divide_up(tiling.slabs, parked_slabs) + 2;
  for (std::int64_t turn = 0; turn <= last; ++turn) {
    const std::int64_t step = move.backwards ? last - turn : turn;
    if (step == 0) save_spares();
    if (step == 1) relay_tiles();
    if (step > 1 && step < last) transpose_slabs((last - 1 - step) * parked_slabs);
    if (step == last) restore_spares();
  }
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
