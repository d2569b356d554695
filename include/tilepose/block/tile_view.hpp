// A matrix cut into tiles, loaded and stored by tile coordinate.
#pragma once

#include "tilepose/block/register_tile.hpp"
#include "tilepose/block/tile_window.hpp"

TILEPOSE_NAMESPACE_BEGIN

/// What a tile view checks at the matrix's edges. The stronger promises give shorter code.
enum class edges {
  masked,         // any shape and any alignment
  whole_vectors,  // the caller promises that every row starts and ends on a vector boundary
  unchecked,      // and also that every tile lies inside the matrix
};

struct tile_coordinate {
  std::int64_t row;
  std::int64_t col;
};

/// Every thread of a block of Policy::threads makes the same calls. Elements outside the matrix load as zero bits and
/// are not stored.
template <class T, class Policy, edges Edges = edges::masked>
class tile_view {
  using element = std::remove_const_t<T>;
  template <class Map>
  using window = detail::tile_window<T, Map, Edges != edges::unchecked, detail::shifted_together<Policy>>;

 public:
  TILEPOSE_HOST_DEVICE explicit tile_view(const matrix_view<T>& matrix) : matrix_(matrix) {}

  [[nodiscard]] TILEPOSE_HOST_DEVICE std::int64_t tile_rows() const {
    return detail::divide_up(matrix_.rows, Policy::rows);
  }
  [[nodiscard]] TILEPOSE_HOST_DEVICE std::int64_t tile_cols() const {
    return detail::divide_up(matrix_.cols, Policy::cols);
  }

  /// The size of a 1-D grid with one block per tile.
  [[nodiscard]] TILEPOSE_HOST_DEVICE std::int64_t tile_count() const { return tile_rows() * tile_cols(); }

  /// This block's tile in that grid. Successive blocks go down the matrix, and so along the rows of its transpose.
  [[nodiscard]] TILEPOSE_DEVICE tile_coordinate this_block() const {
    const auto down = static_cast<unsigned>(tile_rows());
    return {blockIdx.x % down, blockIdx.x / down};
  }

  /// `streams`, here and in store, is for the library: at most one detail::streaming, which only its name can give.
  template <class... Streams>
  [[nodiscard]] TILEPOSE_DEVICE register_tile<element, Policy> load(std::int64_t i, std::int64_t j,
                                                                    Streams... streams) const {
    const window<detail::thread_map<sizeof(T), Policy>> at(matrix_, i, j);
    register_tile<element, Policy> tile{};
    if (Edges != edges::masked || at.is_aligned()) {
      at.load_whole(tile.vectors, streams...);
    } else if constexpr (Edges == edges::masked) {
      at.load_unaligned(tile.vectors);
    }
    return tile;
  }

  template <class Map, class... Streams>
  TILEPOSE_DEVICE void store(std::int64_t i, std::int64_t j, const detail::mapped_tile<element, Map>& tile,
                             Streams... streams) const {
    static_assert(!std::is_const_v<T>, "tilepose: store needs a view of a matrix that is not const");
    static_assert(Map::rows == Policy::rows && Map::cols == Policy::cols,
                  "tilepose: this tile has another shape than the view's; view the output with policy::transposed");
    constexpr int accesses = sizeof(T) * Map::patch_cols / detail::widest_access;
    if constexpr (accesses > 1) {  // the tile was mapped to a larger type
      store(i, j, detail::reinterpret_bits<detail::mapped_tile<element, detail::split_map<Map, accesses>>>(tile),
            streams...);
    } else {
      const window<Map> at(matrix_, i, j);
      if (Edges != edges::masked || at.is_aligned()) {
        at.store_whole(tile.vectors, streams...);
      } else if constexpr (Edges == edges::masked) {
        at.store_unaligned(tile.vectors);
      }
    }
  }

 private:
  matrix_view<T> matrix_;
};

template <class Policy, edges Edges = edges::masked, class T>
TILEPOSE_HOST_DEVICE tile_view<T, Policy, Edges> tiled(const matrix_view<T>& matrix) {
  return tile_view<T, Policy, Edges>(matrix);
}

TILEPOSE_NAMESPACE_END
