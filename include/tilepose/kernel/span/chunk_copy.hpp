// Copies the chunks of a tile's runs from global to shared memory, with many of them in flight at once.
#pragma once

#include "tilepose/kernel/launch_turn.hpp"
#include "tilepose/kernel/span/tables.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// A crew of neighbouring threads takes one run at a time, so that each thread looks up few runs.
TILEPOSE_DEVICE void copy_asynchronously(const span_tables& tables) {
  const span_layout& layout = tables.layout;
  std::uint32_t crew = threadIdx.x;
  const std::uint32_t first = layout.crew_threads.take_digit(crew) * chunk_bytes;
  const std::uint32_t runs = crew < layout.crews ? tables.tile.runs : 0;
  TILEPOSE_DETAIL_NO_UNROLL
  for (std::uint32_t number = crew; number < runs; number += layout.crews) {
    const run_chunks run = tables.run(number);
    TILEPOSE_DETAIL_NO_UNROLL
    for (std::uint32_t along = first; along < run.count * chunk_bytes;
         along += layout.crew_threads.value * chunk_bytes) {
      start_async_copy(layout.swizzle(run.staged + along), run.in + along, layout.fetches);
    }
  }
  wait_for_async_copies();
}

/// Where there is no asynchronous copy, a thread has so many chunks in flight at once.
inline constexpr int chunks_in_registers = 4;

TILEPOSE_DEVICE void copy_through_registers(const span_tables& tables, const launch_turn& turn) {
  struct chunk_copy {
    const void* global;
    std::uint32_t shared;  // an address for shared_at()
    bool wanted;
  };
  constexpr int batch = chunks_in_registers;
  const span_layout& layout = tables.layout;
  const std::uint32_t end = tables.tile.runs * layout.chunks_per_run.value;
  TILEPOSE_DETAIL_NO_UNROLL
  for (std::uint32_t first = threadIdx.x; first < end; first += batch * turn.threads()) {
    chunk_copy copies[batch];
    packet<chunk_bytes> data[batch];
    TILEPOSE_DETAIL_UNROLL
    for (int i = 0; i < batch; ++i) {
      const std::uint32_t own = first + i * turn.threads();
      std::uint32_t number = lesser(own, end - 1);
      const std::uint32_t chunk = layout.chunks_per_run.take_digit(number);
      const run_chunks run = tables.run(number);
      const std::uint32_t along = chunk * chunk_bytes;
      copies[i] = {run.in + along, layout.swizzle(run.staged + along), chunk < run.count};
      copies[i].wanted &= own < end;
    }
    load_together(data, turn.streams(), [&](streaming how) TILEPOSE_DETAIL_INLINED {
      TILEPOSE_DETAIL_UNROLL
      for (int i = 0; i < batch; ++i)
        data[i] = copies[i].wanted ? load_packet<chunk_bytes>(copies[i].global, how) : packet<chunk_bytes>{};
    });
    TILEPOSE_DETAIL_UNROLL
    for (int i = 0; i < batch; ++i) {
      if (copies[i].wanted) store_shared(shared_at(copies[i].shared), data[i]);
    }
  }
}

/// All threads of a 1-D block call this, each after setting its share of the run table.
TILEPOSE_DEVICE void stage_tile(const span_tables& tables, const launch_turn& turn) {
  __syncthreads();
  turn.await();
  has_async_copy() ? copy_asynchronously(tables) : copy_through_registers(tables, turn);
  __syncthreads();
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
