// Launching a kernel that needs no plan, only a tile_grid.
#pragma once

#include "tilepose/device/dispatch.hpp"
#include "tilepose/kernel/tile_grid.hpp"
#include "tilepose/plan/overlap_planner.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// The counts are at least 1.
struct tile_work {
  std::int64_t matrices, down, across;
  const void* input;
  std::int64_t input_bytes;
  bool is_dense = true;  // only then is the input prefetched
};

/// What output rows must be aligned to, for a kernel that stores whole vectors to beat one with a sector_writer.
inline int row_alignment(std::int64_t input_bytes, int vector_bytes, const call_options& options) {
  return size_of(input_bytes, options.planning.aim) == tensor_size::large ? written_sector : vector_bytes;
}

/// `shared_bytes` are dynamic, for a kernel that has no static ones.
template <class Kernel>
status launch_tiles(Kernel kernel, const tile_work& work, const call_options& options, int threads = Kernel::threads,
                    std::uint32_t shared_bytes = 0) {
  if (status count = check_tile_count(work.matrices, work.down, work.across); !count.ok()) return count;
  const tuning& aim = options.planning.aim;
  const std::int64_t tiles = work.matrices * work.down * work.across;
  const std::int64_t most = lesser(options.planning.max_blocks, max_blocks(threads));
  kernel.grid = {fast_divisor::of(work.down), fast_divisor::of(work.across), 0};
  for (std::int64_t first = 0; first < tiles; first += most) {
    const auto blocks = static_cast<unsigned>(lesser(tiles - first, most));
    if (options.description != nullptr) {
      options.description->add({Kernel::name, 0, "", blocks, static_cast<unsigned>(threads), shared_bytes},
                               entry_of<Kernel>());
      continue;
    }
    if (shared_bytes > max_shared_bytes) {  // all of it, so that one host thread cannot lower another's limit
      allow_dynamic_shared(entry_of<Kernel>(), largest_shared_bytes(options.planning.target));
    }
    const overlap_plan overlap = plan_early_start(work.is_dense ? work.input_bytes : 0, blocks, threads, aim);
    const early_start early{static_cast<const unsigned char*>(work.input), overlap.early_lines,
                            overlap.first_signalling_block};
    const launch_turn turn = launch_turn::of(early, plan_deal(blocks, threads, size_of(work.input_bytes, aim), aim));
    kernel.grid.first = static_cast<std::uint32_t>(first);
    const char* error =
        launch_dependent<dependent_entry<Kernel>>(blocks, threads, shared_bytes, options.stream, turn, kernel);
    if (error != nullptr) return launch_result(error);
  }
  return {};
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
