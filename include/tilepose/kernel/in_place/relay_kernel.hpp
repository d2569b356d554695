// Moves the tiles of a large matrix to each other's places, without changing any. plan/tiling_planner.hpp has the
// method that this is a part of.
//
// Each tile goes where another was, so the moves form chains. Thirty-two lanes own one stretch of one row in every
// tile of a chain, and pass it along. No byte has two owners, so no block waits for another.
#pragma once

#include "tilepose/kernel/tile_grid.hpp"
#include "tilepose/thread/shifted_access.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// A grid of tiles lies row by row in the slots from `shift` on, and goes column by column into the first `tiles`.
/// So a chain starts in each of the first `shift` slots, which are empty. Unless the grid is square, closed ones
/// remain.
struct tile_chains {
  std::uint32_t tiles, shift, grid_cols;
  fast_divisor grid_rows;

  /// Where the tile for this slot is.
  [[nodiscard]] TILEPOSE_HOST_DEVICE constexpr std::uint32_t next(std::uint32_t slot) const {
    const std::uint32_t row = grid_rows.take_digit(slot);
    return shift + row * grid_cols + slot;
  }

  /// Whether the slot is the lowest of a closed chain of two or more.
  [[nodiscard]] constexpr bool leads_a_cycle(std::uint32_t slot) const {
    std::uint32_t later = next(slot);
    if (later == slot) return false;
    while (later > slot && later < tiles) later = next(later);
    return later == slot;
  }
};

/// Where the slots are. The workspace has the first `shift`, dense, and the matrix the rest, row by row. If
/// `is_mirrored`, they count from the other end, and so the tiles leave the workspace.
struct tile_slots {
  unsigned char* workspace;
  unsigned char* first_tile;
  std::int64_t pitch, row_bytes;  // of the matrix, and of a tile
  std::uint32_t tile_rows;
  fast_divisor tiles_across;
  std::uint32_t is_mirrored;
};

/// Addresses are multiples of `Unit`. Rows of whole vectors would gain nothing from a form of their own.
template <int Unit>
struct relay_kernel {
  using storage = void;
  static constexpr const char* name = "relay";
  static constexpr int threads = 128;  // the most
  static constexpr int lanes = least_wave_size;
  static constexpr int stretch_bytes = lanes * widest_access;
  static constexpr int steps_together = 4;
  static constexpr int most_cycles = 64;

  tile_chains chains;
  tile_slots slots;
  fast_divisor stretches;    // in a tile's row
  std::uint32_t begin, end;  // the low halves of the addresses that bound the tensor
  std::uint32_t cycles;      // the grid's first matrices. The open chains follow
  std::uint32_t leaders[most_cycles];
  tile_grid grid;

  TILEPOSE_DEVICE void operator()(const launch_turn& turn) const {
    const tile_place at = grid.place(turn);
    std::uint32_t row = at.i * (turn.threads() / lanes) + threadIdx.x / lanes;
    const std::int64_t left = std::int64_t{stretches.take_digit(row)} * stretch_bytes;
    const auto lane = static_cast<int>(threadIdx.x % lanes);
    const int length = row < slots.tile_rows ? clipped(slots.row_bytes - left, stretch_bytes) : 0;
    const int own_bytes = lesser(length - lane * widest_access, widest_access);
    unsigned char* const in_workspace = slots.workspace + (row * slots.row_bytes + left + lane * widest_access);
    unsigned char* const in_matrix = slots.first_tile + (row * slots.pitch + left + lane * widest_access);
    const auto address_in = [&](std::uint32_t slot) {
      if (slots.is_mirrored != 0) slot = chains.tiles + chains.shift - 1 - slot;
      if (slot < chains.shift) return in_workspace + slot * (slots.tile_rows * slots.row_bytes);
      std::uint32_t down = slot - chains.shift;
      const std::uint32_t across = slots.tiles_across.take_digit(down);
      return in_matrix + (down * (slots.tile_rows * slots.pitch) + across * slots.row_bytes);
    };

    const bool is_closed = at.matrix < cycles;
    const std::uint32_t start = is_closed ? leaders[at.matrix] : at.matrix - cycles;
    unsigned char* hole = address_in(start);
    turn.await();
    packet<widest_access> first_taken{};
    if (is_closed) {
      word words[cover::count] = {};
      load(words, hole, own_bytes);
      first_taken = cover::vector_in(words, low_half(hole));
      __syncthreads();  // a lane stores bytes that its neighbour loads
    }
    // Each place is filled only after what it held has been stored. A store that overtakes a load of its line is slow.
    const auto fill_hole = [&](const packet<widest_access>& vector) {
      shifted_store<widest_access, Unit, lanes>::run(hole, vector, lane, length, true);
    };
    for (std::uint32_t slot = chains.next(start); slot != start;) {
      unsigned char* sources[steps_together];
      word words[steps_together * cover::count] = {};
      int steps = 0;
      TILEPOSE_DETAIL_UNROLL
      for (int n = 0; n < steps_together; ++n) {
        sources[n] = address_in(slot);
        if (slot == start) continue;
        load(words + n * cover::count, sources[n], own_bytes);
        slot = slot < chains.tiles ? chains.next(slot) : start;
        ++steps;
      }
      end_loads(words);
      TILEPOSE_DETAIL_UNROLL
      for (int n = 0; n < steps_together; ++n) {
        if (n >= steps) TILEPOSE_DETAIL_SKIP_REST;
        fill_hole(cover::vector_in(words + n * cover::count, low_half(sources[n])));
        hole = sources[n];
      }
    }
    if (is_closed) fill_hole(first_taken);
  }

 private:
  using cover = covering_words<widest_access, Unit>;
  using word = packet<cover::word_bytes>;

  TILEPOSE_DEVICE static std::uint32_t low_half(const unsigned char* address) {
    return static_cast<std::uint32_t>(address_of(address));
  }

  TILEPOSE_DEVICE void load(word* words, const unsigned char* from, int bytes) const {
    if (low_half(from) - begin >= sizeof(word) && end - low_half(from) >= cover::count * sizeof(word)) {
      cover::load(words, from, bytes);
    } else {  // the words might reach outside the tensor
      cover::load_by_bytes(words, from, bytes);
    }
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
