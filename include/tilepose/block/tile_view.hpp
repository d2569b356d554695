// A matrix cut into tiles, loaded and stored by tile coordinate.
#pragma once

#include "tilepose/block/register_tile.hpp"
#include "tilepose/core/matrix_view.hpp"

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
/// are not stored. Rows that start off a vector boundary are moved element by element, which is slow.
template <class T, class Policy, edges Edges = edges::masked>
class tile_view {
  using element = std::remove_const_t<T>;
  using byte = std::conditional_t<std::is_const_v<T>, const unsigned char, unsigned char>;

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

  [[nodiscard]] TILEPOSE_DEVICE register_tile<element, Policy> load(std::int64_t i, std::int64_t j,
                                                                    detail::streaming streams = {}) const {
    using map = detail::thread_map<sizeof(T), Policy>;
    register_tile<element, Policy> tile{};
    detail::load_together(tile.vectors, streams, [&](detail::streaming how) TILEPOSE_DETAIL_INLINED {
      each_vector<map>(
          i, j, [&](int v, byte* at) { tile.vectors[v] = detail::load_packet<map::vector_bytes>(at, how); },
          [&](int v, byte* at, int pieces) {
            tile.vectors[v] = detail::load_parts<map::vector_bytes, piece>(at, pieces);
          });
    });
    return tile;
  }

  template <class Map>
  TILEPOSE_DEVICE void store(std::int64_t i, std::int64_t j, const detail::mapped_tile<element, Map>& tile,
                             detail::streaming streams = {}) const {
    static_assert(!std::is_const_v<T>, "tilepose: store needs a view of a matrix that is not const");
    static_assert(Map::rows == Policy::rows && Map::cols == Policy::cols,
                  "tilepose: this tile has another shape than the view's; view the output with policy::transposed");
    each_vector<Map>(
        i, j, [&](int v, byte* at) { detail::store_packet(at, tile.vectors[v], streams); },
        [&](int v, byte* at, int pieces) { detail::store_parts<piece>(at, tile.vectors[v], pieces); });
  }

 private:
  static constexpr int size = sizeof(T);
  static constexpr int piece = detail::piece_bytes<element>;

  /// Calls whole(v, address) for this thread's vectors inside the matrix or, unless the tile's rows start and end on
  /// vector boundaries, in_pieces(v, address, pieces). The choice is the same for the whole block.
  template <class Map, class Whole, class InPieces>
  TILEPOSE_DEVICE void each_vector(std::int64_t i, std::int64_t j, Whole whole, InPieces in_pieces) const {
    const detail::position origin = Map::thread_origin(detail::thread_rank());
    const int rows = i < 0 ? 0 : clipped(matrix_.rows - i * Map::rows, Map::rows);
    const int cols = j < 0 ? 0 : clipped(matrix_.cols - j * Map::cols, Map::cols);
    // Addresses count bytes: given arithmetic on a T*, nvcc 13 splits each vector store into words.
    const std::int64_t pitch = matrix_.row_stride * size;
    const std::int64_t first =
        detail::pinned((i * Map::rows + origin.row) * pitch + (j * Map::cols + origin.col) * size);
    byte* const data = reinterpret_cast<byte*>(matrix_.data);
    const auto each_inside = [&](auto body) {
      TILEPOSE_DETAIL_UNROLL
      for (int v = 0; v < Map::vectors; ++v) {
        const detail::position offset = Map::vector_offset(v);
        const int cols_left = cols - origin.col - offset.col;
        if (Edges == edges::unchecked || (offset.row < rows - origin.row && cols_left > 0)) {
          body(v, data + (first + offset.row * pitch + offset.col * size), cols_left);
        }
      }
    };
    if constexpr (Edges == edges::masked) {
      const std::uint64_t lengths = pitch | cols * size;
      if ((detail::address_of(matrix_.data) | lengths) % Map::vector_bytes != 0) {
        return each_inside([&](int v, byte* at, int cols_left) {
          in_pieces(v, at, detail::lesser(cols_left, Map::patch_cols) * (size / piece));
        });
      }
    }
    each_inside([&](int v, byte* at, int) { whole(v, at); });
  }

  TILEPOSE_DEVICE static int clipped(std::int64_t left, int most) {
    return static_cast<int>(detail::greater(detail::lesser(left, most), 0));
  }

  matrix_view<T> matrix_;
};

template <class Policy, edges Edges = edges::masked, class T>
TILEPOSE_HOST_DEVICE tile_view<T, Policy, Edges> tiled(const matrix_view<T>& matrix) {
  return tile_view<T, Policy, Edges>(matrix);
}

TILEPOSE_NAMESPACE_END
