// Transposes 4-bit elements, which are packed over the whole batch with the first in a byte's low half.
#pragma once

#include "tilepose/block/block_transpose.hpp"
#include "tilepose/block/tile_view.hpp"
#include "tilepose/kernel/tile_grid.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

struct nibble_matrices {
  const std::uint8_t* in;
  std::uint8_t* out;
  std::int64_t batch, rows, cols;

  [[nodiscard]] TILEPOSE_HOST_DEVICE std::int64_t elements() const { return batch * rows * cols; }

  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t element(std::int64_t n) const {
    return load_packet<1>(in + (n >> 1)).words[0] >> (static_cast<int>(n) & 1) * 4 & 0xf;
  }
};

/// Every second element of every second row is a matrix of bytes, all with that element in the same half. Two such
/// matrices, a row apart, make the bytes of every second output row:
///
///     aA bB      even columns:  a b   zip   c d   =   ac bd   transposed   ac
///     cC dD                                                                bd
///
/// With an odd number of rows, half of the output's rows start in mid-byte, and their pairs start a row later.
template <class Policy, edges Edges>
struct nibble_kernel {
  using storage = typename block_transpose<std::uint8_t, Policy>::storage;
  static constexpr const char* name = "nibble";
  static constexpr int threads = Policy::threads;
  static constexpr int side = 2 * Policy::rows;  // of a tile, in elements

  nibble_matrices all;
  tile_grid grid;

  TILEPOSE_DEVICE void operator()(storage& shared, const launch_turn& turn) const {
    constexpr bool aligned = Edges != edges::masked;  // then the extents are even, and both parities use the same bytes
    const tile_place at = grid.place(turn);
    const std::int64_t start = at.matrix * all.rows * all.cols;
    turn.await();

    tile upper{}, lower{};
    if constexpr (aligned) load_both(start, at, turn.streams(), upper, lower);
    TILEPOSE_DETAIL_UNROLL
    for (int parity = 0; parity < 2; ++parity) {
      const std::int64_t out_start = start + parity * all.rows;
      const std::int64_t late = aligned ? 0 : out_start & 1;
      const std::int64_t pairs = (all.rows - late) >> 1;
      const std::int64_t columns = (all.cols + 1 - parity) >> 1;
      const std::int64_t first = start + late * all.cols + parity;
      const auto load_from = [&](std::int64_t n, tile& bytes) {  // returns which half holds the elements
        if (aligned) return parity;
        const matrix_view<const std::uint8_t> source{all.in + (n >> 1), pairs, columns, all.cols};
        bytes = tiled<Policy, Edges>(source).load(at.i, at.j, turn.streams());
        return static_cast<int>(n & 1);
      };
      const int down = 4 * load_from(first, upper);
      const int up = 4 - 4 * load_from(first + all.cols, lower);
      const auto join = [&](std::uint32_t a, std::uint32_t b) {
        return (a >> down & 0x0f0f0f0fU) | (b << up & 0xf0f0f0f0U);
      };
      const tile joined =
          recut_as<std::uint8_t>(recut_as<std::uint32_t>(upper).zip(recut_as<std::uint32_t>(lower), join));

      const matrix_view<std::uint8_t> target{all.out + ((out_start + late) >> 1), columns, pairs, all.rows};
      if (parity > 0) __syncthreads();
      tiled<typename Policy::transposed, Edges>(target).store(at.j, at.i, transpose(joined, shared), turn.streams());
    }
    if (!aligned && at.i + 1 == grid.down.value) end_row(start, std::int64_t{at.j} * side + thread_rank());
  }

 private:
  static_assert(Policy::rows == Policy::cols && threads == side);
  using tile = register_tile<std::uint8_t, Policy>;

  /// As one tile of twice the height, so that all the loads are under way together.
  TILEPOSE_DEVICE void load_both(std::int64_t start, const tile_place& at, streaming streams, tile& upper,
                                 tile& lower) const {
    using taller = transpose_policy<block_tile<side, Policy::cols>,
                                    thread_tile<2 * Policy::rows_per_thread, Policy::cols_per_thread>,
                                    vector_bytes<Policy::load_bytes, 2 * Policy::store_bytes>>;
    const matrix_view<const std::uint8_t> source{all.in + (start >> 1), all.rows, all.cols >> 1};
    const auto both = tiled<taller, Edges>(source).load(at.i, at.j, streams);
    TILEPOSE_DETAIL_UNROLL
    for (int v = 0; v < thread_map<1, Policy>::vectors; ++v) {
      upper.vectors[v] = both.vectors[2 * v];
      lower.vectors[v] = both.vectors[2 * v + 1];
    }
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
