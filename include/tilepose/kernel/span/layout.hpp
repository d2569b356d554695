// How a tile lies in shared memory, and which thread writes which of its vectors. span_kernel.hpp explains the terms.
#pragma once

#include "tilepose/kernel/span/encodings.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// The least stride in shared memory that leaves `footprint` bytes of room and equals `global_stride` modulo a sector.
/// Modulo a chunk would be enough to keep the chunks aligned, but NVIDIA's asynchronous copy fetches a sector twice if
/// its halves land in different sectors of shared memory.
TILEPOSE_HOST_DEVICE constexpr int staged_stride(int footprint, std::int64_t global_stride, int sector_bytes) {
  return footprint + static_cast<int>((global_stride - footprint) & (sector_bytes - 1));
}

/// The room that keeps a run's chunks apart from those of the next, if all runs start on multiples of `alignment`.
TILEPOSE_HOST_DEVICE constexpr int run_footprint(int run_bytes, int alignment) {
  return ((run_bytes + alignment - 1) & -alignment) + chunk_bytes - alignment;
}

/// The most chunks that such a run touches.
TILEPOSE_HOST_DEVICE constexpr std::uint32_t chunks_of_run(std::uint32_t run_bytes, std::uint32_t alignment) {
  return divide_up(run_bytes + chunk_bytes - alignment, chunk_bytes);
}

/// The offset table has a word for each phase: the offset_pair of that phase and the next. Neighbouring lanes read
/// phases that are a vector apart, which in a plain array would share banks. So the words lie in rows of an odd length,
/// and each row goes on for as far as a vector that starts in it can reach:
///
///     row 0    0  1 ... 31 | 32 ... 46
///     row 1   32 33 ... 63 | 64 ... 78
struct offset_rows {
  static constexpr std::uint32_t phases = 32;
  static constexpr std::uint32_t overlap = chunk_bytes - 1;

  /// Of a phase in its own row, in bytes.
  TILEPOSE_HOST_DEVICE static constexpr std::uint32_t place_of(std::uint32_t phase) {
    return (phase + phase / phases * overlap) * bank_bytes;
  }
};

/// What all tiles of a launch have in common.
struct span_layout {
  /// Groups of lanes take turns in so many, when they are spread.
  static constexpr std::uint32_t spread_groups = 4;

  /// The room for the block's own tile, just before the span table.
  static constexpr std::uint32_t tile_bytes = 48;

  fast_divisor chunks_per_run;
  short_divisor crew_threads;  // so many threads copy one run together, where copies are asynchronous,
  std::uint32_t crews;         // and a block has so many such crews
  fast_divisor spans;          // of a whole tile
  fast_divisor period;         // the elements of a span after which its staged offsets repeat
  std::uint32_t period_step;   // and how much further on they repeat, modulo 2^32
  std::uint32_t origin;        // the room before the tile's first element, for axes that run backwards
  std::uint32_t lane_shift;    // a group of 2^lane_shift neighbouring threads writes a stretch of neighbouring vectors
  std::uint32_t spread_shift;  // and the next group writes 2^spread_shift stretches further on
  std::uint32_t seam_bytes;    // where two tiles meet in a span, the edge moves up to a multiple of this address
  std::uint32_t sector_bytes;
  std::uint32_t shuffled_spans;  // a multiple of 16
  bool rotates;
  fetch fetches;
  chunk_swizzle swizzle;

  // Byte offsets in shared memory. The staged runs are at 0.
  std::uint32_t span_table;
  std::uint32_t run_table;
  std::uint32_t offset_table;
  std::uint32_t shared_bytes;

  /// The offset table goes on for one vector past the period, so that a vector never has to wrap round.
  [[nodiscard]] TILEPOSE_HOST_DEVICE constexpr std::uint32_t offset_count() const { return period.value + chunk_bytes; }

  /// Neighbouring spans of bytes are staged in the same words, and so in the same banks. A warp that takes four
  /// shuffled slots of the span table has spans that are a word apart: 0 4 8 12, 1 5 9 13, ...
  [[nodiscard]] TILEPOSE_HOST_DEVICE constexpr std::uint32_t span_in_slot(std::uint32_t slot) const {
    return slot < shuffled_spans ? slot / 16 * 16 + slot % 4 * 4 + slot / 4 % 4 : slot;
  }

  struct assignment {
    std::uint32_t span;
    std::uint32_t vector;
  };

  /// Which vector of which span a lane writes. Successive groups take successive spans, and then the next stretch.
  [[nodiscard]] TILEPOSE_HOST_DEVICE constexpr assignment assign(std::uint32_t group, std::uint32_t lane,
                                                                 bool spread) const {
    const std::uint32_t span = spans.take_digit(group);
    if (spread) {
      const std::uint32_t within = group & ((spread_groups << spread_shift) - 1);
      group += (within % spread_groups << spread_shift) + within / spread_groups - within;
    }
    return {span, (group << lane_shift) + lane};
  }

  /// Call this once `spans` is set.
  constexpr void place_tables(int staged_bytes, std::uint32_t run_table_bytes, std::uint32_t offset_table_bytes) {
    span_table = round_up(staged_bytes, chunk_swizzle::window_bytes) + tile_bytes;
    run_table = span_table + span_entry::bytes * spans.value;
    offset_table = run_table + run_table_bytes;
    shared_bytes = offset_table + offset_table_bytes;
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
