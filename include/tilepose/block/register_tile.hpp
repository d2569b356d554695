// A tile spread over the registers of a block.
#pragma once

#include "tilepose/layout/thread_map.hpp"
#include "tilepose/numeric/convert_number.hpp"
#include "tilepose/thread/packet.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Each thread's object is its own part of the tile. Rows and columns count from the tile's corner.
template <class T, class Map>
struct mapped_tile {
  static_assert(moves_as_bits<T>, "tilepose: a tile's element must be trivially copyable");

  static constexpr int rows = Map::rows;
  static constexpr int cols = Map::cols;

  packet<Map::vector_bytes> vectors[Map::vectors];

  /// Calls visitor(value, row, col) for each element of this thread.
  template <class Visitor>
  TILEPOSE_DEVICE void visit(Visitor visitor) const {
    each_element([&](int v, int i, int row, int col) { visitor(element(v, i), row, col); });
  }

  /// The tile of function(value, row, col), converted to T.
  template <class Function>
  [[nodiscard]] TILEPOSE_DEVICE mapped_tile map(Function function) const {
    mapped_tile result{};
    each_element([&](int v, int i, int row, int col) {
      set_part(result.vectors[v], i, to_packet(cast_result<T>(function(element(v, i), row, col))));
    });
    return result;
  }

  /// The tile of function(row, col), converted to T.
  template <class Function>
  TILEPOSE_DEVICE static mapped_tile generate(Function function) {
    return mapped_tile{}.map([&](const T&, int row, int col) { return function(row, col); });
  }

 private:
  [[nodiscard]] TILEPOSE_DEVICE T element(int v, int i) const {
    return from_packet<T>(get_part<sizeof(T)>(vectors[v], i));
  }

  template <class Body>
  TILEPOSE_DEVICE static void each_element(Body body) {
    const position origin = Map::thread_origin(thread_rank());
    TILEPOSE_DETAIL_UNROLL
    for (int v = 0; v < Map::vectors; ++v) {
      const position offset = Map::vector_offset(v);
      TILEPOSE_DETAIL_UNROLL
      for (int i = 0; i < Map::patch_cols; ++i) body(v, i, origin.row + offset.row, origin.col + offset.col + i);
    }
  }
};

}  // namespace detail

/// What a tile view of this policy loads, and what block_transpose takes. `{}` is a tile of zero bits.
template <class T, class Policy>
using register_tile = detail::mapped_tile<T, detail::thread_map<sizeof(T), Policy>>;

TILEPOSE_NAMESPACE_END
