// From a block's number to its tile, and to the tables of that tile's runs and spans.
#pragma once

#include "tilepose/kernel/span/span_plan.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// A span_tile with offsets for its pointers, whose kind of memory the compiler would lose sight of.
struct placed_tile {
  tile_extent extent;
  std::int64_t in, out;
};
static_assert(sizeof(placed_tile) == span_layout::tile_bytes);

TILEPOSE_DEVICE placed_tile place_tile(const span_plan& plan, std::uint32_t block) {
  placed_tile placed{{plan.uncut, true, false}, 0, 0};
  tile_extent& tile = placed.extent;
  plan.grid.each_digit(block, [&](int k, std::uint32_t digit) {
    placed.in += digit * plan.grid.axes[k].in_step;
    placed.out += digit * plan.grid.axes[k].out_step;
  });
  const span_counts& counts = whole_words(plan.counts);
  bool ends_spans = true;
  TILEPOSE_DETAIL_UNROLL
  for (int i = 0; i < 2; ++i) {
    if (i >= counts.cuts) continue;
    const tile_cut& cut = plan.cuts[i];
    const std::uint32_t part = cut.part(block);
    const std::uint32_t parts_after = lesser(cut.part.radix.value - 1 - part, 2);  // a halo reaches no further
    const std::uint32_t left = parts_after * cut.steps + cut.last_steps;
    const std::uint32_t owned = lesser(left, cut.steps);
    const std::uint32_t staged = lesser(left, cut.steps + cut.halo_steps);
    tile.run_bytes += (staged - 1) * magnitude(cut.run_step);
    tile.run_lead += (staged - 1) * greater(-cut.run_step, 0);
    tile.runs *= cut.on_input == tile_cut::adds_runs ? staged : 1;
    if (cut.on_output == tile_cut::lengthens_spans) {
      tile.span_bytes *= owned;
      tile.staged_span_bytes *= staged;
      tile.starts_spans = part == 0;
      ends_spans = staged == left;
    } else {
      tile.spans *= owned;
    }
  }
  tile.runs = lesser(tile.runs, counts.most_runs);
  tile.has_loose_ends = counts.unaligned_spans && keeps_loose_ends(plan.layout, tile.starts_spans, ends_spans);
  return placed;
}

/// All threads call this. One works the tile out for the others: that takes more instructions than a few vectors do.
TILEPOSE_DEVICE span_tile tile_of_block(const span_plan& plan, std::uint32_t block, const unsigned char* in,
                                        unsigned char* out) {
  constexpr int vectors = sizeof(placed_tile) / chunk_bytes;
  unsigned char* const shared = span_tables::table(plan.layout.span_table - span_layout::tile_bytes);
  if (threadIdx.x == 0) {
    const auto bits = to_packet(place_tile(plan, plan.grid.braided<span_plan::strands>(block)));
    TILEPOSE_DETAIL_UNROLL
    for (int v = 0; v < vectors; ++v) store_shared(shared + v * chunk_bytes, get_part<chunk_bytes>(bits, v));
  }
  __syncthreads();
  packet<chunk_bytes> parts[vectors];
  TILEPOSE_DETAIL_UNROLL
  for (int v = 0; v < vectors; ++v) parts[v] = load_shared<chunk_bytes>(shared + v * chunk_bytes);
  const auto tile = from_packet<placed_tile>(join_parts(parts));
  return {tile.extent, in + tile.in, out + tile.out};
}

TILEPOSE_DEVICE void fill_run_table(const span_plan& plan, const span_tables& tables, const byte_range& readable,
                                    std::uint32_t threads) {
  TILEPOSE_DETAIL_NO_UNROLL
  for (std::uint32_t i = threadIdx.x; i < tables.tile.runs; i += threads) {
    tables.set_run(i, plan.start_of(plan.run_axes(), i), readable);
  }
}

/// The block's last threads come first, since its first ones have the run table to fill.
TILEPOSE_DEVICE void fill_span_table(const span_plan& plan, const span_tables& tables, std::uint32_t threads) {
  TILEPOSE_DETAIL_NO_UNROLL
  for (std::uint32_t i = threads - 1 - threadIdx.x; i < plan.layout.spans.value; i += threads) {
    const std::uint32_t span = plan.layout.span_in_slot(i);
    if (span < tables.tile.spans) {
      tables.set_span(i, plan.start_of(plan.span_axes(), span));
    } else {
      tables.clear_span(i);
    }
  }
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
