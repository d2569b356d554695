// What every kernel of a host call knows of its launch: which tile is its own, and when it may begin.
#pragma once

#include "tilepose/kernel/chiplets.hpp"
#include "tilepose/kernel/dependent_launch.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// How a launch is dealt out on AMD.
struct block_deal {
  chiplet_order order;
  std::uint16_t threads;  // reading blockDim would add 256 bytes to the kernel's arguments
  streaming streams;
};

/// Each vendor needs only its own member. They share their bytes to leave room for an operation in the arguments.
class launch_turn {
 public:
  static launch_turn of(const early_start& on_nvidia, const block_deal& on_amd) {
    return runs_on_amd() ? launch_turn(on_amd) : launch_turn(on_nvidia);
  }

  // Kernels use these two in place of blockIdx.x and blockDim.x.
  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t block() const {
    return runs_on_amd() ? deal_.order.tile_of(blockIdx.x) : blockIdx.x;
  }
  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t threads() const { return runs_on_amd() ? deal_.threads : blockDim.x; }

  [[nodiscard]] TILEPOSE_DEVICE streaming streams() const { return runs_on_amd() ? deal_.streams : streaming{}; }

  TILEPOSE_DEVICE void prefetch_input() const {
    if (!runs_on_amd()) early_.prefetch_input();
  }
  TILEPOSE_DEVICE void let_next_kernel_start() const {
    if (!runs_on_amd()) early_.let_next_kernel_start();
  }

  /// What most kernels do between their set-up and their first load.
  TILEPOSE_DEVICE void await() const {
    wait_for_earlier_kernels();
    let_next_kernel_start();
  }

 private:
  explicit launch_turn(const early_start& early) : early_(early) {}
  explicit launch_turn(const block_deal& deal) : deal_(deal) {}

  union {
    early_start early_;
    block_deal deal_;
  };
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
