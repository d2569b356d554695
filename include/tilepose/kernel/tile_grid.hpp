// One block for each tile of each matrix of a batch, in as many launches as that takes.
#pragma once

#include "tilepose/kernel/launch_turn.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

struct tile_place {
  std::uint32_t matrix, i, j;
};

/// Which way successive blocks go: along the rows of a matrix, or along those of its transpose.
enum class tile_order { across, down };

struct tile_grid {
  fast_divisor down, across;
  std::uint32_t first;  // this launch's first tile

  /// This block's tile, or that of a block which starts so much later. That one may be past the last matrix.
  template <tile_order Order = tile_order::down>
  [[nodiscard]] TILEPOSE_DEVICE tile_place place(const launch_turn& turn, std::uint32_t blocks_later = 0) const {
    constexpr bool goes_down = Order == tile_order::down;
    std::uint32_t matrix = first + turn.block() + blocks_later;
    const std::uint32_t fast = (goes_down ? down : across).take_digit(matrix);
    const std::uint32_t slow = (goes_down ? across : down).take_digit(matrix);
    return {matrix, goes_down ? fast : slow, goes_down ? slow : fast};
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
