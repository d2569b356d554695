// Which lanes meet in a shuffle on the emulator, and what stops it.
#include <gtest/gtest.h>

#include <vector>

#include "tilepose/device/launch.hpp"

namespace {

using namespace tilepose;

class Waves : public testing::Test {
 protected:
  void TearDown() override { emulator::settings() = {}; }

  static std::vector<unsigned> run(void (*kernel)(unsigned*), gpu target, unsigned threads) {
    emulator::settings() = {target, emulator::thread_order::shuffled};
    std::vector<unsigned> out(threads);
    EXPECT_TRUE(launch(kernel, 1, threads, nullptr, out.data()).ok());
    return out;
  }
};
using WavesDeathTest = Waves;

/// The upper half of a wave of 64 waits at the barrier meanwhile.
__global__ void sum_the_first_32(unsigned* out) {
  unsigned sum = threadIdx.x;
  if (threadIdx.x < 32) {
    for (int by = 16; by > 0; by /= 2) sum += __shfl_xor(sum, by);
  }
  __syncthreads();
  out[threadIdx.x] = __shfl_up(__shfl_down(__shfl(sum, 0), 1), 1);
}

TEST_F(Waves, WithoutAMaskTheLanesThatComeTakePart) {
  EXPECT_EQ(run(sum_the_first_32, gpu::gfx942, 64), std::vector<unsigned>(64, 496));
}

/// The odd lanes reach the second shuffle while the even ones are still at the first.
__global__ void meet_twice(unsigned* out) {
  unsigned value = threadIdx.x;
  if (threadIdx.x == 6) return;
  if (threadIdx.x % 2 == 0) value = __shfl_sync(0x55, value, 4);
  out[threadIdx.x] = __shfl_xor_sync(0xffffffff, value, 1);
}

TEST_F(Waves, AMaskWaitsForAllItsLanesThatHaveNotEnded) {
  const unsigned poison = 0x01010101U * detail::shared_poison;
  EXPECT_EQ(run(meet_twice, gpu::sm_90, 8), (std::vector<unsigned>{1, 4, 3, 4, 5, 4, 0, poison}));
}

__global__ void pass_through_shared(unsigned* out) {
  __shared__ unsigned values[3];
  values[threadIdx.x] = threadIdx.x + 1;
  __syncwarp();
  out[threadIdx.x] = values[(threadIdx.x + 1) % 3];
}

TEST_F(Waves, SyncwarpOrdersSharedMemory) {
  EXPECT_EQ(run(pass_through_shared, gpu::sm_90, 3), (std::vector<unsigned>{2, 3, 1}));
}

__global__ void miss_the_shuffle(unsigned* out) {
  if (threadIdx.x != 3) *out = __shfl_sync(0xffffffff, 1U, 0);
  __syncthreads();
}
__global__ void shuffle_in_both_branches(unsigned* out) {
  if (threadIdx.x < 3) {
    *out = __shfl(1U, 0);
  } else {
    *out = __shfl(2U, 3);
  }
}
__global__ void shuffle_with_32_lanes(unsigned* out) { *out = __shfl_sync(0xffffffff, 1U, 0); }
__global__ void shuffle_in_threes(unsigned* out) { *out = __shfl(1U, 0, 3); }

TEST_F(WavesDeathTest, AShuffleThatAGpuLeavesUndefined) {
  EXPECT_DEATH(run(miss_the_shuffle, gpu::sm_90, 8), "tilepose emulator: split wave: thread 0 waits for lanes");
  EXPECT_DEATH(run(shuffle_in_both_branches, gpu::gfx942, 8), "tilepose emulator: split wave: .* at lines");
  EXPECT_DEATH(run(shuffle_with_32_lanes, gpu::gfx942, 64), "tilepose emulator: thread 32 is not in its own mask");
  EXPECT_DEATH(run(shuffle_in_threes, gpu::sm_90, 8), "tilepose emulator: a shuffle's width is 3");
}

}  // namespace
