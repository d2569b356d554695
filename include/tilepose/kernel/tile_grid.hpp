// One block for each tile of each matrix of a batch, in as many launches as that takes.
#pragma once

#include "tilepose/kernel/launch_turn.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

struct tile_place {
  std::uint32_t matrix, i, j;
};

struct tile_grid {
  fast_divisor down, across;
  std::uint32_t first;  // this launch's first tile

  /// Successive blocks go down a matrix, and so along the rows of its transpose.
  [[nodiscard]] TILEPOSE_DEVICE tile_place place(const launch_turn& turn) const {
    std::uint32_t matrix = first + turn.block();
    const std::uint32_t i = down.take_digit(matrix);
    const std::uint32_t j = across.take_digit(matrix);
    return {matrix, i, j};
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
