// A tile spread over the registers of a block.
#pragma once

#include "tilepose/layout/thread_map.hpp"
#include "tilepose/thread/cast_vector.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

template <class T, class Map>
struct mapped_tile;

/// Calls body(v, row, col) with the place of the first element of each of this thread's vectors.
template <class Map, class Body>
TILEPOSE_DEVICE void each_vector(Body body) {
  const position origin = Map::thread_origin(thread_rank());
  TILEPOSE_DETAIL_UNROLL
  for (int v = 0; v < Map::vectors; ++v) {
    const position offset = Map::vector_offset(v);
    body(v, origin.row + offset.row, origin.col + offset.col);
  }
}

/// Element `i` of this thread's vector `v`.
template <class T, class Map>
TILEPOSE_DEVICE T element_of(const mapped_tile<T, Map>& tile, int v, int i) {
  return from_packet<T>(get_part<sizeof(T)>(tile.vectors[v], i));
}

/// The tile of value_of(v, i, row, col).
template <class T, class Map, class ValueOf>
TILEPOSE_DEVICE mapped_tile<T, Map> tile_made_of(ValueOf value_of) {
  mapped_tile<T, Map> result{};
  each_vector<Map>([&](int v, int row, int col) {
    result.vectors[v] = cast_vector<T, Map::patch_cols>([&](int i) { return value_of(v, i, row, col + i); });
  });
  return result;
}

/// Each thread's object is its own part of the tile. Rows and columns count from the tile's corner. A conversion keeps
/// the map, so each element stays with its thread, and only the vectors' bytes change.
template <class T, class Map>
struct mapped_tile {
  static_assert(moves_as_bits<T>, "tilepose: a tile's element must be trivially copyable");
  static_assert(is_power_of_two(sizeof(T)) && sizeof(T) <= 16,
                "tilepose: a tile's element must have 1, 2, 4, 8 or 16 bytes; use permute for other sizes");

  static constexpr int rows = Map::rows;
  static constexpr int cols = Map::cols;

  packet<sizeof(T) * Map::patch_cols> vectors[Map::vectors];

  /// Calls visitor(value, row, col) for each element of this thread.
  template <class Visitor>
  TILEPOSE_DEVICE void visit(Visitor visitor) const {
    detail::each_vector<Map>([&](int v, int row, int col) {
      TILEPOSE_DETAIL_UNROLL
      for (int i = 0; i < Map::patch_cols; ++i) visitor(detail::element_of(*this, v, i), row, col + i);
    });
  }

  /// The tile of function(value, row, col), converted to `To`.
  template <class To = T, class Function>
  [[nodiscard]] TILEPOSE_DEVICE mapped_tile<To, Map> map(Function function) const {
    return detail::tile_made_of<To, Map>(
        [&](int v, int i, int row, int col) { return function(detail::element_of(*this, v, i), row, col); });
  }

  /// The tile of function(value, the other's value), converted to `To`.
  template <class To = T, class Other, class OtherMap, class Function>
  [[nodiscard]] TILEPOSE_DEVICE mapped_tile<To, Map> zip(const mapped_tile<Other, OtherMap>& other,
                                                         Function function) const {
    static_assert(
        std::is_same_v<Map, OtherMap>,
        "tilepose: zip needs tiles that lie alike over the threads: of one policy, and loaded with one element size");
    return detail::tile_made_of<To, Map>([&](int v, int i, int, int) {
      return function(detail::element_of(*this, v, i), detail::element_of(other, v, i));
    });
  }

  /// One result for each block of a reduce_storage. See block_reduce.hpp.
  template <class Combine, class Storage>
  [[nodiscard]] TILEPOSE_DEVICE auto reduce(Combine combine, Storage& shared) const {
    return reduce_blocks(*this, combine, shared);
  }

  /// The tile of function(row, col), converted to T.
  template <class Function>
  TILEPOSE_DEVICE static mapped_tile generate(Function function) {
    return detail::tile_made_of<T, Map>([&](int, int, int row, int col) { return function(row, col); });
  }
};

/// The same registers as another type of tile, whose vectors have the same size.
template <class To, class From>
TILEPOSE_DEVICE To same_vectors(const From& tile) {
  To result{};
  TILEPOSE_DETAIL_UNROLL
  for (std::size_t v = 0; v < std::extent_v<decltype(tile.vectors)>; ++v) result.vectors[v] = tile.vectors[v];
  return result;
}

template <class To, class T, class Map>
using recut_tile = mapped_tile<To, typename recut<Map, sizeof(T) * Map::patch_cols / sizeof(To)>::type>;

/// The same bytes as elements of another size, and so in more columns or fewer.
template <class To, class T, class Map>
TILEPOSE_DEVICE recut_tile<To, T, Map> recut_as(const mapped_tile<T, Map>& tile) {
  return same_vectors<recut_tile<To, T, Map>>(tile);
}

}  // namespace detail

/// What a tile view of this policy loads, and what block_transpose takes. `{}` is a tile of zero bits.
template <class T, class Policy>
using register_tile = detail::mapped_tile<T, detail::thread_map<sizeof(T), Policy>>;

TILEPOSE_NAMESPACE_END
