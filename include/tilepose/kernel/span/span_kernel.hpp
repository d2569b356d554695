// The span kernel moves a tensor of any shape and alignment with aligned 16-byte accesses on both sides.
//
// A block's tile is a box cut from any of the axes. In the input, the box is a set of contiguous runs. In the output,
// it is a set of contiguous spans. The block copies the aligned chunks that hold its runs into shared memory, just as
// they are. Each stride there equals the input's modulo a sector, so a chunk stays a chunk and nothing is shifted.
// Then each thread gathers the elements of one aligned output vector. Element p of a span is staged at
//
//     start of the span  +  p / period * period_step  +  table[p % period]
//
// Take 3 planes of 37 bytes, 101 bytes apart, to be interleaved into 37 pixels. That is 3 runs, and one span:
//
//     input                                                             staged in shared memory
//       0 |rrrrrrrrrrrrrrrr|rrrrrrrrrrrrrrrr|rrrrr...........|          from 0, so r starts at 0
//      96 |.....ggggggggggg|gggggggggggggggg|gggggggggg......|          from 64, so g starts at 69
//     192 |..........bbbbbb|bbbbbbbbbbbbbbbb|bbbbbbbbbbbbbbb.|          from 128, so b starts at 138
//
//     output
//       0 |rgbrgbrgbrgbrgbr|gbrgbrgbrgbrgbrg|brg...
//
// The staged stride of 69 equals 101 modulo 32. The period is 3, the table is {0, 69, 138} and period_step is 1. The
// second vector starts at p = 16, so its first byte is at 16 / 3 * 1 + table[1] = 74: the green of pixel 5.
//
// Where the box cuts a span, two blocks would each write a part of one sector, which costs a read of that sector. So
// they meet at the next aligned address instead, the seam. For that, a tile also stages a halo of the next one's input.
// What still does not fill a vector, at the two ends of a span, are loose ends. They are written by element.
//
//     encodings.hpp     the packed values, and the swizzle         gathers.hpp       linear, tabled and rotated gathers
//     layout.hpp        shared memory, and who writes what         mover.hpp         staging and writing one tile
//     tables.hpp        where a tile's runs and spans are          coordinates.hpp   indices and padding
//     span_plan.hpp     what plan/span/ works out for a launch     grouped_kernel.hpp   the mover on many matrices
#pragma once

#include "tilepose/kernel/span/mover.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

TILEPOSE_DEVICE span_tile tile_of_block(const span_plan& plan, std::uint32_t block, const unsigned char* in,
                                        unsigned char* out) {
  span_tile tile{plan.uncut, in, out, true, false};
  plan.grid.each_digit(block, [&](int k, std::uint32_t digit) {
    tile.in += digit * plan.grid.axes[k].in_step;
    tile.out += digit * plan.grid.axes[k].out_step;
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
    tile.run_bytes *= cut.in_runs ? staged : 1;
    tile.runs *= cut.in_runs ? 1 : staged;
    if (cut.in_spans) {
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
  return tile;
}

TILEPOSE_DEVICE void fill_tables(const span_plan& plan, const span_tables& tables, const byte_range& readable,
                                 std::uint32_t threads) {
  // The tables are short. So the first threads of the block take the runs while the last ones take the rest.
  const std::uint32_t from_last = threads - 1 - threadIdx.x;
  TILEPOSE_DETAIL_NO_UNROLL
  for (std::uint32_t i = threadIdx.x; i < tables.tile.runs; i += threads) {
    tables.set_run(i, plan.start_of(plan.run_axes(), i), readable);
  }
  TILEPOSE_DETAIL_NO_UNROLL
  for (std::uint32_t i = from_last; i < plan.layout.spans.value; i += threads) {
    if (i < tables.tile.spans) {
      tables.set_span(i, plan.start_of(plan.span_axes(), i));
    } else {
      tables.clear_span(i);
    }
  }
  TILEPOSE_DETAIL_NO_UNROLL
  for (std::uint32_t i = from_last; i < plan.layout.offset_count(); i += threads) {
    tables.set_offset(i, plan.offset_in_span(i));
  }
}

template <class Hook>
struct span_kernel {
  using storage = void;
  static constexpr int threads = max_span_threads;

  Hook hook;
  const unsigned char* in;
  unsigned char* out;
  byte_range readable;
  span_plan plan;
  std::conditional_t<Hook::needs_coordinates, span_coordinates, no_coordinates> coordinates;

  TILEPOSE_DEVICE void operator()(const launch_turn& turn) const {
    const span_tile tile = tile_of_block(plan, turn.block(), in, out);
    const span_tables tables(plan.layout, tile);
    fill_tables(plan, tables, readable, turn.threads());
    if constexpr (Hook::needs_coordinates) {
      span_mover<Hook>(tables, hook, {plan, coordinates, turn}, turn).move();
    } else {
      span_mover<Hook>(tables, hook, {}, turn).move();
    }
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
