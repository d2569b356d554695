// Transposes 4-bit elements, which are packed over the whole batch with the first in a byte's low half.
#pragma once

#include "tilepose/block/block_transpose.hpp"
#include "tilepose/block/tile_view.hpp"
#include "tilepose/kernel/nibble_rows.hpp"
#include "tilepose/kernel/sector_writer.hpp"
#include "tilepose/kernel/tile_grid.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Every second element of every second row is a matrix of bytes, all with that element in the same half. Two such
/// matrices, a row apart, make the bytes of every second output row:
///
///     aA bB      even columns:  a b   zip   c d   =   ac bd   transposed   ac
///     cC dD                                                                bd
///
/// In the masked form, an output row may start in mid-byte, and its pairs then start a row later. That form's tiles
/// overlap by a sector of the output, so that they meet on whole ones.
template <class Policy, edges Edges>
struct nibble_kernel {
  static constexpr const char* name = "nibble";
  static constexpr int threads = Policy::threads;
  static constexpr bool aligned = Edges != edges::masked;  // then the extents are even
  static constexpr int least_resident_blocks = aligned ? 0 : 3;
  static constexpr int side = 2 * Policy::rows;  // of a tile, in elements
  static constexpr int overlap = aligned ? 0 : 2 * written_sector;

  using writer = sector_writer<Policy::cols, Policy::rows, threads>;
  union storage {
    typename block_transpose<std::uint8_t, Policy>::storage transposing;
    typename writer::storage writing;
  };

  nibble_matrices all;
  tile_grid grid;

  static constexpr std::int64_t tiles_down(std::int64_t rows) {
    return divide_up(greater(rows - overlap, 1), side - overlap);
  }

  TILEPOSE_DEVICE void operator()(storage& shared, const launch_turn& turn) const {
    const tile_place at = grid.place<aligned ? tile_order::down : tile_order::across>(turn);
    const std::int64_t start = at.matrix * all.rows * all.cols;
    const std::int64_t top = std::int64_t{at.i} * (side - overlap);
    const bool is_last = at.i + 1 == grid.down.value;
    turn.await();

    if constexpr (!aligned) prefetch_input(grid.place<tile_order::across>(turn, prefetched_blocks), at, start);
    thread_rows rows{};
    load(rows, start, top, at, turn.streams());
    TILEPOSE_DETAIL_UNROLL
    for (int parity = 0; parity < 2; ++parity) {
      const std::int64_t out_start = start + parity * all.rows;
      const std::int64_t late = aligned ? 0 : out_start & 1;
      const matrix_view<std::uint8_t> target{all.out + ((out_start + late) >> 1), (all.cols + 1 - parity) >> 1,
                                             (all.rows - late) >> 1, all.rows};
      if (parity > 0) __syncthreads();
      const auto bytes = transpose(zipped(rows, parity, late != 0), shared.transposing);
      if constexpr (aligned) {
        tiled<typename Policy::transposed, Edges>(target).store(at.j, at.i, bytes, turn.streams());
      } else {
        __syncthreads();
        writer(target, std::int64_t{at.j} * Policy::cols, top / 2)
            .store(bytes, shared.writing, turn.streams(), {at.i == 0, is_last});
      }
    }
    if constexpr (!aligned) {
      if (is_last) end_row(start, std::int64_t{at.j} * side + thread_rank());
    }
  }

 private:
  using tile = register_tile<std::uint8_t, Policy>;
  using map = thread_map<1, Policy>;
  static_assert(map::vectors == map::patch_rows && (aligned || (Policy::rows == Policy::cols && threads == side)));

  /// Successive rows: two for each of a tile's vectors, and one more for pairs that start late.
  using thread_rows = packet<map::vector_bytes>[2 * map::vectors + 1];

  /// The masked form has too few blocks at once to hide the wait for memory. So each prefetches for one that is so much
  /// later: about one for each multiprocessor.
  static constexpr std::uint32_t prefetched_blocks = 128;

  /// One line for each thread.
  TILEPOSE_DEVICE void prefetch_input(const tile_place& later, const tile_place& at, std::int64_t start) const {
    const std::int64_t row = std::int64_t{later.i} * (side - overlap) + thread_rank();
    const std::int64_t col = std::int64_t{later.j} * side + side - 1;
    if (later.matrix != at.matrix || row >= all.rows || col >= all.cols) return;
    prefetch(all.in + ((start + row * all.cols + col) >> 1));
  }

  TILEPOSE_DEVICE void load(thread_rows& rows, std::int64_t start, std::int64_t top, const tile_place& at,
                            streaming streams) const {
    if constexpr (aligned) {
      using taller = transpose_policy<block_tile<side, Policy::cols>,
                                      thread_tile<2 * Policy::rows_per_thread, Policy::cols_per_thread>,
                                      vector_bytes<Policy::load_bytes, 2 * Policy::store_bytes>>;
      const matrix_view<const std::uint8_t> source{all.in + (start >> 1), all.rows, all.cols >> 1};
      const auto both = tiled<taller, Edges>(source).load(at.i, at.j, streams);
      TILEPOSE_DETAIL_UNROLL
      for (int v = 0; v < 2 * map::vectors; ++v) rows[v] = both.vectors[v];
    } else {
      const position own = map::thread_origin(thread_rank());
      const std::int64_t row = top + 2 * own.row, col = std::int64_t{at.j} * side + 2 * own.col;
      const int wanted = col < all.cols ? clipped(all.rows - row, 2 * map::vectors + 1) : 0;
      nibble_rows<map::vector_bytes>(all).load(rows, start + row * all.cols + col, wanted, streams);
    }
  }

  TILEPOSE_DEVICE static tile zipped(const thread_rows& rows, int parity, bool late) {
    tile pairs{};
    TILEPOSE_DETAIL_UNROLL
    for (int v = 0; v < map::vectors; ++v) {
      TILEPOSE_DETAIL_UNROLL
      for (int w = 0; w < map::vector_bytes / 4; ++w) {
        const std::uint32_t a = rows[2 * v].words[w], b = rows[2 * v + 1].words[w], c = rows[2 * v + 2].words[w];
        const std::uint32_t upper = late ? b : a, lower = late ? c : b;
        pairs.vectors[v].words[w] = (upper >> 4 * parity & 0x0f0f0f0fU) | (lower << (4 - 4 * parity) & 0xf0f0f0f0U);
      }
    }
    return pairs;
  }

  /// Where an output row ends in mid-byte, writes that byte, which holds the next row's first element too.
  TILEPOSE_DEVICE void end_row(std::int64_t start, std::int64_t col) const {
    const std::int64_t end = start + (col + 1) * all.rows;
    if (col >= all.cols || (end & 1) == 0) return;
    const std::uint32_t last = all.element(start + (all.rows - 1) * all.cols + col);
    const std::uint32_t next = end == all.elements() ? 0 : all.element(col + 1 < all.cols ? start + col + 1 : end);
    store_packet(all.out + (end >> 1), packet<1>{{last | next << 4}});
  }
};

/// For matrices that would leave those tiles nearly empty. Each thread gathers one vector of the output.
template <int Bytes>
struct gather_kernel {
  using storage = void;
  static constexpr const char* name = "gather";
  static constexpr int threads = 256;
  static constexpr int elements = 2 * Bytes * threads;  // of a block

  nibble_matrices all;
  tile_grid grid;

  TILEPOSE_DEVICE void operator()(const launch_turn& turn) const {
    const std::int64_t first = std::int64_t{grid.place(turn).matrix} * elements + thread_rank() * 2 * Bytes;
    const std::int64_t output_row = first / all.rows;
    const std::int64_t row = first - output_row * all.rows;
    const std::int64_t col = output_row % all.cols;
    const std::int64_t to_next_column = 1 - (all.rows - 1) * all.cols;
    std::int64_t source = (output_row - col) * all.rows + row * all.cols + col;
    const int rows = clipped(all.rows, 2 * Bytes), cols = clipped(all.cols, 2 * Bytes);
    int rows_left = clipped(all.rows - row, 2 * Bytes);
    int cols_left = clipped(all.cols - col, 2 * Bytes);
    const int count = clipped(all.elements() - first, 2 * Bytes);
    turn.await();
    if (count == 0) return;

    packet<1> bytes[2 * Bytes];
    int shifts[2 * Bytes];
    TILEPOSE_DETAIL_UNROLL
    for (int n = 0; n < 2 * Bytes; ++n) {
      bytes[n] = load_packet<1>(all.in + (n < count ? source >> 1 : 0));
      shifts[n] = (static_cast<int>(source) & 1) * 4;
      const bool column_ends = --rows_left == 0;
      cols_left -= column_ends ? 1 : 0;
      source += cols_left == 0 ? 1 : column_ends ? to_next_column : all.cols;
      rows_left = column_ends ? rows : rows_left;
      cols_left = cols_left == 0 ? cols : cols_left;
    }
    end_loads(bytes);
    packet<Bytes> vector{};
    TILEPOSE_DETAIL_UNROLL
    for (int n = 0; n < 2 * Bytes; ++n) {
      vector.words[n / 8] |= (n < count ? bytes[n].words[0] >> shifts[n] & 0xf : 0) << n % 8 * 4;
    }
    std::uint8_t* const target = all.out + first / 2;
    if (count == 2 * Bytes && address_of(target) % Bytes == 0) return store_packet(target, vector);
    store_parts<1>(target, vector, divide_up(count, 2));
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
