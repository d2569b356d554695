// Squares in place, for any element size and alignment. A block loads the aligned words that hold the rows of its two
// tiles. It stages each tile as it is, and gathers from that the aligned words of the other's place.
//
// A thread has the same word of every few rows. Those rows are aligned alike, so it works out its addresses once. The
// *loose* units, which share a word with the tile beside them, are dealt out apart.
#pragma once

#include "tilepose/kernel/in_place/tile_pairs.hpp"
#include "tilepose/thread/packet.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Elements have so many `Bytes`, and their addresses are multiples of `Unit`, which is 1, 2 or 4.
template <int Bytes, int Unit>
struct ragged_square_kernel {
  static constexpr const char* name = "ragged square";
  static constexpr int threads = 512;
  static constexpr int least_resident_blocks = Bytes == 1 ? 3 : 2;
  static constexpr int word = bank_bytes;
  static constexpr int row_words = Bytes == 1 ? 32 : Bytes <= 8 ? 64 : 128;
  static constexpr int tile_side = (row_words * word - (word - Unit)) / Bytes / 4 * 4;
  /// A staged row has room for an element more, which spreads a column over the banks.
  static constexpr int least_pitch = row_words * word + round_up(Bytes, word);
  struct storage {
    alignas(word) unsigned char bytes[(tile_side + 1) * (least_pitch + word - Unit)];  // the last turn reads past a row
  };

  tile_pairs pairs;
  tile_grid grid;

  TILEPOSE_DEVICE void operator()(storage& shared, const launch_turn& turn) const {
    tile_place at = grid.place<tile_order::across>(turn);
    const bool has_tiles = pairs.unfold(at);
    const window upper(pairs, at.matrix, at.i, at.j), lower(pairs, at.matrix, at.j, at.i);
    turn.await();
    if (!has_tiles) return;
    packet<word> words[2 * turns] = {};
    // In the tensor's first and last row, a word may reach outside it.
    if (Unit < word && (at.matrix == 0 || at.matrix + 1 == pairs.count) && (at.j == 0 || at.i + 2 >= pairs.tiles)) {
      upper.load_by_units(words);
      lower.load_by_units(words + turns);
    } else {
      upper.load(words);
      lower.load(words + turns);
      end_loads(words);
    }
    // With loose units the cache is the limit, and a prefetch would only add to its work.
    if constexpr (Unit == word) pairs.prefetch_later<Bytes, tile_side, threads, false>(grid, turn);
    // Neither is stored before both have arrived: a store that overtakes a load of its line is slow.
    const part new_lower = transposed(words, upper, lower, shared);
    __syncthreads();
    const part new_upper = transposed(words + turns, lower, upper, shared);
    lower.store(new_lower);
    if (at.i != at.j) upper.store(new_upper);
  }

 private:
  static constexpr int rows_together = threads / row_words, turns = divide_up(tile_side, rows_together);
  static constexpr int units = word / Unit, loose_at_an_end = greater(units - 1, 1);
  static constexpr int loose_turns = divide_up(tile_side * 2 * (units - 1), threads);
  static_assert(rows_together % word == 0);

  /// What a thread stores of a tile.
  struct part {
    packet<word> words[turns];
    packet<Unit> loose[greater(loose_turns, 1)];
  };

  TILEPOSE_DEVICE static int first_row() { return static_cast<int>(threadIdx.x / row_words); }
  TILEPOSE_DEVICE static int past_word(std::uintptr_t address) { return static_cast<int>(address & (word - Unit)); }

  /// One tile's place in the tensor, as one thread sees it.
  struct window {
    std::int64_t pitch;
    unsigned char* corner;
    int rows, length;  // the length is in bytes
    int offset;        // of the thread's words in their rows. The first of a row may start before it

    TILEPOSE_DEVICE window(const tile_pairs& all, std::int64_t matrix, std::int64_t i, std::int64_t j)
        : pitch(all.side * Bytes),
          corner(all.data + ((matrix * all.side + i * tile_side) * pitch + j * tile_side * Bytes)),
          rows(clipped(all.side - i * tile_side, tile_side)),
          length(clipped(all.side - j * tile_side, tile_side) * Bytes),
          offset(static_cast<int>(threadIdx.x % row_words * word) - lead_of(first_row())) {}

    [[nodiscard]] TILEPOSE_DEVICE int lead_of(int row) const { return past_word(address_of(corner) + row * pitch); }

    template <class Body>
    TILEPOSE_DEVICE void each_word(bool has_words, Body body) const {
      // Or the loads' addresses and masks would stay in registers for the stores.
      const std::int64_t step = pinned(rows_together * pitch);
      const auto rows_left = static_cast<int>(pinned(has_words ? rows - first_row() : 0));
      unsigned char* at = corner + (first_row() * pitch + offset);
      TILEPOSE_DETAIL_UNROLL
      for (int n = 0; n < turns; ++n, at += step) {
        if (n * rows_together < rows_left) body(n, at);
      }
    }

    /// Calls body(n, row, byte) for the thread's loose units.
    template <class Body>
    TILEPOSE_DEVICE void each_loose(Body body) const {
      TILEPOSE_DETAIL_UNROLL
      for (int n = 0; n < loose_turns; ++n) {
        const unsigned index = n * threads + threadIdx.x;
        const auto row = static_cast<int>(index / (2 * loose_at_an_end));
        const auto among_ends = static_cast<int>(index % (2 * loose_at_an_end) * Unit);
        const int head = past_word(word - lead_of(row));
        const int byte = among_ends < head ? among_ends : among_ends + (greater(length - head, 0) & -word);
        if (row < rows && byte < length) body(n, row, byte);
      }
    }

    TILEPOSE_DEVICE void load(packet<word>* words) const {
      each_word(offset < length, [&](int n, const unsigned char* at) { words[n] = load_packet<word>(at); });
    }
    TILEPOSE_DEVICE void load_by_units(packet<word>* words) const {
      each_word(offset < length, [&](int n, const unsigned char* at) {
        words[n] = load_parts<word, Unit>(at, lesser(length - offset, word) / Unit, -offset / Unit);
      });
    }

    TILEPOSE_DEVICE void store(const part& own) const {
      each_word(offset >= 0 && offset + word <= length,
                [&](int n, unsigned char* at) { store_packet(at, own.words[n]); });
      each_loose([&](int n, int row, int byte) { store_packet(corner + (row * pitch + byte), own.loose[n]); });
    }
  };

  /// From the words of the tile at `from`, those of its transpose at `to`.
  TILEPOSE_DEVICE static part transposed(const packet<word>* words, const window& from, const window& to,
                                         storage& shared) {
    const int pitch = least_pitch + past_word(from.pitch);  // so staged rows are aligned as they were
    unsigned char* const corner = shared.bytes + from.lead_of(0);
    unsigned char* staged = corner + (first_row() * pitch + from.offset);
    TILEPOSE_DETAIL_UNROLL
    for (int n = 0; n < turns; ++n, staged += rows_together * pitch) {
      if (n + 1 < turns || first_row() + n * rows_together < tile_side) store_shared(staged, words[n]);
    }
    __syncthreads();

    const auto source_of = [&](int row, unsigned byte) {
      return corner + (byte / Bytes * pitch + byte % Bytes + row * Bytes);
    };
    const unsigned char* sources[units];
    TILEPOSE_DETAIL_UNROLL
    for (int k = 0; k < units; ++k)
      sources[k] = source_of(first_row(), lesser(greater(to.offset, 0), tile_side * Bytes - word) + k * Unit);
    part result{};
    TILEPOSE_DETAIL_UNROLL
    for (int n = 0; n < turns; ++n) {
      packet<Unit> parts[units];
      TILEPOSE_DETAIL_UNROLL
      for (int k = 0; k < units; ++k) parts[k] = load_shared<Unit>(sources[k] + n * rows_together * Bytes);
      result.words[n] = join_parts(parts);
    }
    to.each_loose([&](int n, int row, int byte) { result.loose[n] = load_shared<Unit>(source_of(row, byte)); });
    return result;
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
