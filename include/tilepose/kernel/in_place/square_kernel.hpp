// Squares in place, whose rows are whole vectors: a block transposes two tiles, and stores each where the other was.
#pragma once

#include "tilepose/block/block_transpose.hpp"
#include "tilepose/block/tile_view.hpp"
#include "tilepose/kernel/in_place/tile_pairs.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Rows of 256 bytes or more, in enough threads that each has few registers for its two tiles.
template <int Bytes>
constexpr auto square_policy() {
  constexpr int side = (Bytes <= 4 ? 256 : 512) / Bytes, store = Bytes <= 2 ? 8 : 16;
  constexpr int rows = Bytes == 1 ? 8 : Bytes < 16 ? 4 : 2, cols = greater(16 / Bytes, 2);
  return transpose_policy<block_tile<side, side>, thread_tile<rows, cols>, vector_bytes<16, store>>{};
}

template <int Bytes>
struct square_kernel {
  using element = unit<Bytes>;
  using policy = decltype(square_policy<Bytes>());
  using storage = typename block_transpose<element, policy>::storage;
  static constexpr const char* name = "square";
  static constexpr int threads = policy::threads;
  static constexpr int tile_side = policy::rows;

  tile_pairs pairs;
  tile_grid grid;

  TILEPOSE_DEVICE void operator()(storage& shared, const launch_turn& turn) const {
    tile_place at = grid.place<tile_order::across>(turn);
    const bool has_tiles = pairs.unfold(at);
    auto* const first = reinterpret_cast<element*>(pairs.data + at.matrix * pairs.side * pairs.side * Bytes);
    const auto matrix = tiled<policy, edges::whole_vectors>(matrix_view<element>{first, pairs.side, pairs.side});
    turn.await();
    if (!has_tiles) return;
    const auto upper = matrix.load(at.i, at.j);
    const auto lower = matrix.load(at.j, at.i);
    pairs.prefetch_later<Bytes, tile_side, threads, true>(grid, turn);
    // Neither is stored before both have arrived: a store that overtakes a load of its line is slow.
    const auto new_lower = transpose(upper, shared);
    __syncthreads();
    const auto new_upper = transpose(lower, shared);
    matrix.store(at.j, at.i, new_lower);
    if (at.i != at.j) matrix.store(at.i, at.j, new_upper);
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
