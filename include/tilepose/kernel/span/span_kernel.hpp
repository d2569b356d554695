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
//     encodings.hpp    the packed values, and the swizzle         chunk_copy.hpp       staging a tile
//     layout.hpp       shared memory, and who writes what         gathers.hpp          finding a vector's elements
//     tables.hpp       where a tile's runs and spans are          mover.hpp            writing a tile
//     span_plan.hpp    what plan/span/ works out for a launch     coordinates.hpp      indices and padding
//     block_tile.hpp   a block's own tile                         byte_kernel.hpp      the same tiles, by the word
//     shortcuts.hpp    gathering less in a plain move             grouped_kernel.hpp   the mover on many matrices
#pragma once

#include "tilepose/kernel/span/block_tile.hpp"
#include "tilepose/kernel/span/mover.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

TILEPOSE_DEVICE void fill_offset_table(const span_plan& plan, const span_tables& tables, std::uint32_t threads) {
  TILEPOSE_DETAIL_NO_UNROLL
  for (std::uint32_t i = threads - 1 - threadIdx.x; i < plan.layout.offset_count(); i += threads) {
    tables.set_offset(i, plan.offset_in_span(i));
  }
}

template <class Hook>
struct span_kernel {
  using storage = void;
  static constexpr int threads = max_span_threads;
  static constexpr int least_resident_blocks = Hook::moves_bits ? 4 : 0;  // which leaves a thread 32 registers

  Hook hook;
  const unsigned char* in;
  unsigned char* out;
  byte_range readable;
  span_plan plan;
  /// They share a place to leave room for an operation in the arguments.
  std::conditional_t<Hook::needs_coordinates, span_coordinates,
                     std::conditional_t<Hook::moves_bits, span_shortcuts, no_coordinates>>
      extra;

  TILEPOSE_DEVICE void operator()(const launch_turn& turn) const {
    const span_tile tile = tile_of_block(plan, turn.block(), in, out);
    const span_tables tables(plan.layout, tile, tile.in);
    fill_run_table(plan, tables, readable, turn.threads());
    fill_span_table(plan, tables, turn.threads());
    fill_offset_table(plan, tables, turn.threads());
    if constexpr (Hook::needs_coordinates) {
      span_mover<Hook>(tables, hook, {plan, extra, turn}, turn).move();
    } else if constexpr (Hook::moves_bits) {
      span_mover<Hook>(tables, hook, {}, turn, extra).move();
    } else {
      span_mover<Hook>(tables, hook, {}, turn).move();
    }
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
