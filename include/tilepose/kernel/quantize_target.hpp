// Where the quantising kernel writes one output's codes and scales.
#pragma once

#include "tilepose/block/block_reduce.hpp"
#include "tilepose/core/matrix_view.hpp"
#include "tilepose/kernel/tile_grid.hpp"
#include "tilepose/layout/thread_map.hpp"
#include "tilepose/thread/scale_rules.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

inline constexpr int quantize_tile_side = 128;

/// One of the two outputs, in its own rows and columns. One that is left out has none of either.
struct quantize_target {
  matrix_view<std::uint8_t> codes;  // of the first matrix
  std::int64_t matrix_bytes = 0;
  void* scales = nullptr;
  scale_places places;

  [[nodiscard]] TILEPOSE_HOST_DEVICE bool is_wanted() const { return codes.data != nullptr; }

  [[nodiscard]] TILEPOSE_DEVICE matrix_view<std::uint8_t> codes_of(std::uint32_t matrix) const {
    return {codes.data + matrix * matrix_bytes, codes.rows, codes.cols, codes.row_stride};
  }

  /// Where a row's scales lie side by side, each tile writes a few bytes of a sector. That is slow unless the cache has
  /// the rest, so the first tile to reach a sector asks for it. A tile has so many `Blocks` in a row.
  template <class Scale, int Blocks>
  TILEPOSE_DEVICE void prefetch_scales(const tile_place& at, unsigned row_in_tile) const {
    const std::int64_t row = std::int64_t{at.i} * quantize_tile_side + row_in_tile, left = std::int64_t{at.j} * Blocks;
    if (!places.has_dense_rows || row >= places.rows || left >= places.blocks) return;
    const Scale* const first = static_cast<const Scale*>(scales) +
                               (at.matrix * places.layout.matrix_stride + row * places.layout.row_stride + left);
    if (left == 0 || address_of(first) % written_sector < Blocks * sizeof(Scale)) prefetch(first);
  }

  /// With `Swapped`, the tile is square and holds the scales of the transpose. The layout's padding gets zeros, which
  /// for scales of one byte is what a block outside the matrix has anyway.
  template <class Scale, bool Swapped = false, class Scales>
  TILEPOSE_DEVICE void store_scales(const tile_place& at, const Scales& tile) const {
    if constexpr (!std::is_void_v<Scale>) {
      const std::uint64_t top = std::uint64_t{at.i} * Scales::rows, left = std::uint64_t{at.j} * Scales::cols;
      const std::uint64_t corner = at.matrix * places.layout.matrix_stride + places.of_scale(top, left);
      const auto place_of = [&](unsigned i, unsigned j) { return places.of_scale(Swapped ? j : i, Swapped ? i : j); };
      visit_from_first(tile, [&](block_scale scale, position first, int below) {
        const unsigned i = first.row + below, j = first.col;
        const auto row = static_cast<std::int64_t>(top | (Swapped ? j : i));
        const auto col = static_cast<std::int64_t>(left | (Swapped ? i : j));
        const bool is_real = sizeof(Scale) == 1 || (row < places.rows && col < places.blocks);
        const std::uint64_t place = corner + place_of(first.row, first.col) + place_of(below, 0);
        if (row < places.padded_rows && col < places.padded_blocks) {
          store_packet(static_cast<unsigned char*>(scales) + static_cast<std::int64_t>(place * sizeof(Scale)),
                       packet<sizeof(Scale)>{{is_real ? scale.bits : 0}});
        }
      });
    }
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
