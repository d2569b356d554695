// An MI300 deals successive blocks to its chiplets in turn, and each chiplet has a cache of its own. Neighbouring tiles
// share lines, so blocks trade places until each chiplet has one range of tiles. With 3 chiplets and 11 blocks:
//
//     block     0 1 2 3 4 5 6 7 8 9 10
//     chiplet   a b c a b c a b c a b
//     tile      0 3 6 1 4 7 2 5 8 9 10      an incomplete last round stays as it is
#pragma once

#include "tilepose/core/arithmetic.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

inline constexpr int max_chiplets = 64;

/// Any number of chiplets gives each tile to exactly one block, so a wrong one costs only time.
class chiplet_order {
 public:
  /// `chiplets` is 1 to max_chiplets, and `blocks` is below 2^31.
  static constexpr chiplet_order of(int chiplets, std::int64_t blocks) {
    return {fast_divisor::of(chiplets), static_cast<std::uint32_t>(blocks / chiplets)};
  }

  [[nodiscard]] TILEPOSE_HOST_DEVICE constexpr std::uint32_t tile_of(std::uint32_t block) const {
    std::uint32_t round = block;
    const std::uint32_t chiplet = fast_divisor{chiplets_, multiplier_, shift_}.take_digit(round);
    return round < rounds_ ? chiplet * rounds_ + round : block;
  }

 private:
  constexpr chiplet_order(fast_divisor chiplets, std::uint32_t rounds)
      : rounds_(rounds),
        multiplier_(chiplets.multiplier),
        chiplets_(static_cast<std::uint16_t>(chiplets.value)),
        shift_(static_cast<std::uint16_t>(chiplets.shift)) {}

  std::uint32_t rounds_;
  // A fast_divisor, narrowed to fit a launch_turn.
  std::uint32_t multiplier_;
  std::uint16_t chiplets_, shift_;
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
